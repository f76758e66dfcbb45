import { QuotedText, Section } from '../../components';
import { useEntered, useFlow } from '../context';
import { RowsTable } from '../form/RowsTable';
import { useText } from '../messages';
import { ValuesForm } from './ValuesForm';
import type { ValueSets } from './valueSets';

export function ParametersPanel({ valueSets }: { valueSets: ValueSets }) {
  const t = useText();
  const { document, outline, palette, edit } = useFlow();
  const { value, onChange, typingProps } = useEntered(outline.parameters, (rows) =>
    edit({ action: 'parameters', rows }, { mergeKey: 'parameters' }),
  );
  return (
    <div className="flow-parameters stack">
      <Section title={t('declared')}>
        <p className="labelled-note">
          <QuotedText text={t('declaredHelp')} />
        </p>
        <fieldset disabled={document.isReadOnly} {...typingProps}>
          <RowsTable
            label={t('parameters')}
            step=""
            shapes={palette.parameterShapes}
            rows={value}
            fewestRows={0}
            onChange={onChange}
          />
        </fieldset>
      </Section>
      <Section title={t('values')}>
        <p className="labelled-note">{t('valuesHelp')}</p>
        <ValuesForm valueSets={valueSets} />
      </Section>
    </div>
  );
}
