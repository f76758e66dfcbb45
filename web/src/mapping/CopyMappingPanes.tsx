import { Plus } from 'lucide-react';
import { asArray, type JsonObject, type Json, type JsonPath } from '../api/json';
import { Button, EmptyState } from '../components';
import { CopyMappingRow, sideOf } from './CopyMappingRow';
import type { CopyEdit, CopyMapping } from './copyModel';
import { FieldTree } from './FieldTree';
import { useText } from './messages';
import { ClashBanner, moveItem, OutputList, OutputTitle, RowButtons } from './parts';

interface CopyMappingPanesProps {
  translator: JsonObject;
  mapping: CopyMapping;
  hasSchema: boolean;
  onEdit: (edit: CopyEdit) => void;
  /** The path starts at the translator's `mappings`. */
  onSet: (path: JsonPath, value: Json | undefined) => void;
}

export function CopyMappingPanes({ translator, mapping, hasSchema, onEdit, onSet }: CopyMappingPanesProps) {
  const t = useText();
  const mappings = asArray(translator.mappings);
  const addByHand = () => {
    const name = `column${mappings.length + 1}`;
    const hasPaths = hasSchema ? mapping.hasDocuments : mappings.some((each) => sideOf(each, 'source').key === 'path');
    const path = `${translator.collectionReference ? '' : '$'}['${name}']`;
    onSet([mappings.length], { source: hasPaths ? { path } : { name }, sink: { name } });
  };
  const move = (from: number, to: number) => {
    const moved = [...mappings];
    moveItem(moved, from, to);
    onSet([], moved);
  };

  return (
    <>
      <ClashBanner clashes={mapping.clashes} onFix={() => onEdit({ action: 'fixClashes' })} />
      <div className="mapping-panes copy-panes">
        <div className="mapping-pane">
          {hasSchema ? (
            <FieldTree
              fields={mapping.fields}
              onTick={(field, isWanted) => onEdit({ action: isWanted ? 'add' : 'drop', field })}
            />
          ) : (
            <EmptyState title={t('noSchema')}>{t('noSchemaHelp')}</EmptyState>
          )}
        </div>
        <div className="mapping-pane">
          <OutputTitle
            columns={mappings.length || undefined}
            onAllLeaves={hasSchema ? () => onEdit({ action: 'allLeaves' }) : undefined}
            onClear={mappings.length === 0 ? undefined : () => onSet([], undefined)}
          >
            <Button icon={<Plus />} onClick={addByHand}>
              {t('addMapping')}
            </Button>
          </OutputTitle>
          {mappings.length === 0 ? (
            <EmptyState title={t('copiesAll')}>{t('copiesAllHelp')}</EmptyState>
          ) : (
            <OutputList count={mappings.length}>
              {(place) => (
                <CopyMappingRow
                  number={place + 1}
                  mapping={mappings[place] ?? null}
                  facts={mapping.rows.length === mappings.length ? mapping.rows[place] : undefined}
                  types={mapping.types}
                  onSet={(path, value) => onSet([place, ...path], value)}
                  buttons={
                    <RowButtons
                      name={sideOf(mappings[place] ?? null, 'sink').text}
                      place={place}
                      count={mappings.length}
                      onMove={(to) => move(place, to)}
                      onRemove={() => onSet(mappings.length === 1 ? [] : [place], undefined)}
                    />
                  }
                />
              )}
            </OutputList>
          )}
        </div>
      </div>
    </>
  );
}
