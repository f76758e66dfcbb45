import { Keyboard, Languages, SunMoon } from 'lucide-react';
import { Menu, Popover } from '../components';
import { setLanguage, useLanguage } from '../i18n';
import { useText } from './messages';
import { setTheme, themes, useTheme } from './theme';

const languages = [
  ['en', 'English'],
  ['ja', '日本語'],
] as const;

const modifier = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl';
const shortcuts = [
  ['save', [modifier, 'S']],
  ['saveEverything', [modifier, 'Shift', 'S']],
  ['undo', [modifier, 'Z']],
  ['redo', [modifier, 'Shift', 'Z']],
  ['search', [modifier, 'K']],
  ['toggleSidebar', [modifier, 'B']],
  ['moveKeys', ['←', '↑', '↓', '→']],
  ['deleteKey', ['Delete']],
  ['completeKey', ['Ctrl', 'Space']],
] as const;

export function Preferences() {
  const t = useText();
  const language = useLanguage();
  const theme = useTheme();
  return (
    <>
      <Menu
        label={t('language')}
        icon={<Languages />}
        isIconOnly
        items={languages.map(([each, label]) => ({
          label,
          isChecked: each === language,
          onSelect: () => setLanguage(each),
        }))}
      />
      <Menu
        label={t('theme')}
        icon={<SunMoon />}
        isIconOnly
        items={themes.map((each) => ({ label: t(each), isChecked: each === theme, onSelect: () => setTheme(each) }))}
      />
      <Popover label={t('shortcuts')} icon={<Keyboard />} isIconOnly>
        {() => (
          <dl className="shortcuts">
            {shortcuts.map(([action, keys]) => (
              <div key={action}>
                <dt>{t(action)}</dt>
                <dd>
                  {keys.map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        )}
      </Popover>
    </>
  );
}
