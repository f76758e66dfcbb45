import { parseJson, stringifyJson } from '../api/json';
import { Button, Dialog, JsonDifference } from '../components';
import { discardEdits, keyOf, putState, useDocuments } from './documents';
import { refreshFactory } from './factory';
import { useText } from './messages';
import { save, useConflict } from './saving';

const close = () => useConflict.setState({ of: undefined });
const readable = (text: string) => stringifyJson(parseJson(text), 2);

export function ConflictDialog() {
  const t = useText();
  const resource = useConflict().of;
  const state = useDocuments((all) => resource && all[keyOf(resource)]);
  if (!state?.changed) return null;
  const { version, text } = state.changed;
  const isGone = version === '';

  const takeTheirs = () => {
    close();
    if (isGone) putState(state, undefined);
    else discardEdits(state);
  };
  const keepMine = () => {
    close();
    void save(state, version).then(refreshFactory);
  };

  return (
    <Dialog
      title={t('conflictTitle', { name: state.name })}
      size="large"
      onClose={close}
      actions={
        <>
          <Button onClick={takeTheirs}>{t(isGone ? 'discard' : 'takeTheirs')}</Button>
          <Button variant="danger" onClick={keepMine}>
            {t('keepMine')}
          </Button>
        </>
      }
    >
      <p>{t(isGone ? 'conflictGone' : 'conflictHelp')}</p>
      <JsonDifference
        leftLabel={t('onDisk')}
        left={isGone ? '' : readable(text)}
        rightLabel={t('inThisPage')}
        right={readable(state.text)}
      />
    </Dialog>
  );
}
