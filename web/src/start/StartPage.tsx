import './start.css';
import { type DragEvent, useState } from 'react';
import { notify } from '../components';
import { drop, useDropped } from './dropped';
import { DroppedView } from './DroppedView';
import { useText } from './messages';
import { Welcome } from './Welcome';

const hasFiles = (event: DragEvent) => event.dataTransfer.types.includes('Files');

/** All of it takes a dropped file, which then replaces the one that is shown. */
export function StartPage() {
  const t = useText();
  const file = useDropped((state) => state.file);
  const [isDragging, setDragging] = useState(false);
  return (
    <div
      className="start fill"
      data-dragging={isDragging || undefined}
      onDragOver={(event) => {
        if (!hasFiles(event)) return;
        event.preventDefault();
        setDragging(true);
      }}
      onDragLeave={(event) => event.currentTarget.contains(event.relatedTarget as Node | null) || setDragging(false)}
      onDrop={(event) => {
        const [first, second] = event.dataTransfer.files;
        setDragging(false);
        if (!first) return;
        event.preventDefault();
        if (second) notify(t('oneFile'), 'info');
        drop(first);
      }}
    >
      {file ? <DroppedView key={file.id} file={file} /> : <Welcome />}
    </div>
  );
}
