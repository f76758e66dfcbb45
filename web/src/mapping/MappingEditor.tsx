import './mapping.css';
import { Asterisk, Braces } from 'lucide-react';
import { diagnosticOf } from '../api/client';
import { Button, DiagnosticList, EmptyState, ErrorState, notifyFailure, Spinner } from '../components';
import { type ClauseEditorProps, useClause } from './clause';
import { type FieldAction, FieldTree } from './FieldTree';
import { MappingEntries } from './MappingEntries';
import { useText } from './messages';
import type { InputField, Mapping, MappingEdit } from './model';
import { ClashBanner, OutputTitle } from './parts';

/** A `mapColumn`: the input as a tree, beside the columns and rules that are made of it. */
export function MappingEditor(props: ClauseEditorProps) {
  const t = useText();
  const { data: mapping, error, reload, edit } = useClause<Mapping, MappingEdit>('mapping/columns', props);
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!mapping) return <Spinner />;

  const change = (wanted: MappingEdit) =>
    void edit(wanted).catch((failure) => {
      // Half an expression is shown as wrong where it is being typed.
      if (wanted.action !== 'changeRule' || diagnosticOf(failure).code !== 'syntax') notifyFailure(failure);
    });
  const actionsOf = ({ path: name, reference, end }: InputField, field: number): FieldAction[] =>
    end === field + 1 || !reference
      ? []
      : [
          { label: t('ruleHere', { name }), icon: <Asterisk />, onSelect: () => change({ action: 'addRule', field }) },
          {
            label: t('addWhole', { name }),
            icon: <Braces />,
            onSelect: () => change({ action: 'add', field, isWhole: true }),
          },
        ];
  const hasInput = mapping.fields.length > 0;
  const isEmpty = mapping.entries.length === 0;

  return (
    <div className="mapping" role="group" aria-label={t('mapping')}>
      <ClashBanner clashes={mapping.clashes} onFix={() => change({ action: 'fixClashes' })} />
      <div className="mapping-panes">
        <div className="mapping-pane">
          {hasInput ? (
            <FieldTree
              fields={mapping.fields}
              actionsOf={actionsOf}
              onTick={(field, isWanted) => change({ action: isWanted ? 'add' : 'drop', field })}
            />
          ) : (
            <EmptyState title={t('noInput')}>
              {mapping.failure ? <DiagnosticList diagnostics={[mapping.failure]} /> : t('noInputHelp')}
            </EmptyState>
          )}
        </div>
        <div className="mapping-pane">
          <OutputTitle
            columns={hasInput ? mapping.columns : undefined}
            onAllLeaves={hasInput ? () => change({ action: 'allLeaves' }) : undefined}
            onClear={isEmpty ? undefined : () => change({ action: 'clear' })}
          >
            <Button icon={<Asterisk />} onClick={() => change({ action: 'addRule' })}>
              {t('addRule')}
            </Button>
          </OutputTitle>
          {isEmpty ? (
            <EmptyState
              title={t('passesAll')}
              actions={
                hasInput && <Button onClick={() => change({ action: 'listColumns' })}>{t('listColumns')}</Button>
              }
            >
              {t('passesAllHelp')}
            </EmptyState>
          ) : (
            <MappingEntries mapping={mapping} site={props.site} onEdit={change} />
          )}
        </div>
      </div>
    </div>
  );
}
