import { CopyPlus, FolderInput, Trash2 } from 'lucide-react';
import type { MouseEvent } from 'react';
import type { JsonPath } from '../api/json';
import { IconButton, Menu } from '../components';
import { useLabel } from '../i18n';
import { type ActivityType, bodiesOf, nameOf } from './activities';
import { AddActivity } from './AddActivity';
import type { ListEditor } from './listEditor';
import { useText } from './messages';

interface ActivityActionsProps {
  types: readonly ActivityType[];
  editor: ListEditor;
  index: number;
  /** The list that holds the container around it, if it is in one. */
  outerPath: JsonPath | undefined;
  onSelect: (index: number | undefined) => void;
}

/** The buttons below the selected activity. */
export function ActivityActions({ types, editor, index, outerPath, onSelect }: ActivityActionsProps) {
  const t = useText();
  const labelOf = useLabel();
  const name = nameOf(editor.list[index]);
  const places = editor.list.flatMap((other, at) =>
    (at === index ? [] : bodiesOf(types, other)).map((body) => ({
      label: t('moveInto', { name: nameOf(other), body: labelOf(body.label) }),
      path: [...editor.path, at, ...body.path],
    })),
  );
  if (outerPath) places.unshift({ label: t('moveOut'), path: [...outerPath] });
  const moves = places.map(({ label, path }) => ({
    label,
    onSelect: () => {
      editor.move(index, path);
      onSelect(undefined);
    },
  }));
  // The click would go on to the card, and select it again.
  const act = (work: () => number | void) => (event: MouseEvent) => {
    event.stopPropagation();
    onSelect(work() ?? undefined);
  };

  return (
    <>
      <AddActivity
        label={t('addAfter', { name })}
        isIconOnly
        types={types}
        onAdd={(type) => onSelect(editor.add(type, index))}
      />
      {bodiesOf(types, editor.list[index]).length === 0 && (
        <IconButton label={t('duplicate', { name })} icon={<CopyPlus />} onClick={act(() => editor.duplicate(index))} />
      )}
      {moves.length > 0 && <Menu label={t('move', { name })} icon={<FolderInput />} isIconOnly items={moves} />}
      <IconButton label={t('delete', { name })} icon={<Trash2 />} onClick={act(() => editor.remove(index))} />
    </>
  );
}
