import { Activity, House, PanelLeftClose, PanelLeftOpen, Plus, SaveAll } from 'lucide-react';
import { useState } from 'react';
import { flushSync } from 'react-dom';
import { create } from 'zustand';
import { resourceKinds, type ResourceRef } from '../api/types';
import { Badge, Button, IconButton, Menu, SearchBox } from '../components';
import { isUnsaved, useDocuments } from './documents';
import { useFactory } from './factory';
import { FactoryTree } from './FactoryTree';
import icon from './icon.svg';
import { KindIcon } from './kinds';
import { useText } from './messages';
import { Preferences } from './Preferences';
import { askToCreate } from './ResourceDialogs';
import { hrefOf, useRoute } from './router';
import { saveAndTell } from './shortcuts';
import { kindViews } from './views';

const searchId = 'factory-search';

/** Whether it is open. */
export const useSidebar = create(() => true);

export function toggleSidebar(): void {
  useSidebar.setState((isOpen) => !isOpen, true);
}

export function focusSearch(): void {
  flushSync(() => useSidebar.setState(true, true));
  document.getElementById(searchId)?.focus();
}

function PageLinks({ isCompact }: { isCompact?: boolean }) {
  const t = useText();
  const [current = ''] = useRoute().path;
  return [
    { page: '', label: t('start'), Icon: House },
    { page: 'monitor', label: t('monitor'), Icon: Activity },
  ].map(({ page, label, Icon }) => (
    <a
      key={page}
      className="sidebar-row"
      href={hrefOf([page])}
      title={isCompact ? label : undefined}
      aria-current={page === current ? 'page' : undefined}
    >
      <Icon />
      {!isCompact && label}
    </a>
  ));
}

export function SidebarRail() {
  const t = useText();
  return (
    <nav className="sidebar-rail" aria-label={t('navigation')}>
      <IconButton label={t('showSidebar')} icon={<PanelLeftOpen />} onClick={toggleSidebar} />
      <PageLinks isCompact />
    </nav>
  );
}

export function Sidebar({ factoryName, shown }: { factoryName: string; shown?: ResourceRef }) {
  const t = useText();
  const [search, setSearch] = useState('');
  const isReadOnly = useFactory((state) => state.listing?.isReadOnly);
  const unsaved = useDocuments((all) => Object.values(all).filter(isUnsaved).length);
  const creatable = resourceKinds.filter((kind) => kindViews[kind].blank ?? kindViews[kind].NewDialog);
  const firstMatch = () => document.querySelector<HTMLElement>('.factory-tree a');

  return (
    <nav className="sidebar fill" aria-label={t('navigation')}>
      <div className="sidebar-brand">
        <img src={icon} alt="millrace" width={22} height={22} />
        <strong className="truncate spacer" title={factoryName}>
          {factoryName}
        </strong>
        <IconButton label={t('hideSidebar')} icon={<PanelLeftClose />} onClick={toggleSidebar} />
      </div>
      <div className="sidebar-part">
        <PageLinks />
      </div>
      <div className="sidebar-part sidebar-tools">
        <SearchBox
          id={searchId}
          label={t('search')}
          value={search}
          onChange={setSearch}
          onKeyDown={({ key, nativeEvent }) => {
            if (nativeEvent.isComposing) return;
            if (key === 'ArrowDown') firstMatch()?.focus();
            if (key === 'Enter') firstMatch()?.click();
          }}
        />
        {!isReadOnly && (
          <Menu
            label={t('new')}
            icon={<Plus />}
            items={creatable.map((kind) => ({
              label: t(kind),
              icon: <KindIcon kind={kind} />,
              onSelect: () => askToCreate(kind),
            }))}
          />
        )}
      </div>
      <FactoryTree search={search} shown={shown} />
      <div className="sidebar-foot">
        <Preferences />
        <span className="spacer" />
        {isReadOnly && <Badge title={t('readOnlyHelp')}>{t('readOnly')}</Badge>}
        {unsaved > 0 && (
          <Button variant="quiet" icon={<SaveAll />} onClick={() => void saveAndTell()}>
            {t('saveAll', { count: unsaved })}
          </Button>
        )}
      </div>
    </nav>
  );
}
