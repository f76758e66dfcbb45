import { DatabaseZap } from 'lucide-react';
import { useCallback, useState } from 'react';
import { useCall } from '../../api/useCall';
import { Badge, DataGrid, EmptyState } from '../../components';
import { useFlow } from '../context';
import { useText } from '../messages';
import { entryOf, type Preview, type StreamStatistics } from '../model';
import { SmallBars, StatisticsCard } from './Statistics';

/** Statistics wait for a pause in the typing. */
const statisticsDelay = 250;

export function PreviewRows({ preview, request }: { preview: Preview; request: object }) {
  const t = useText();
  const { stream, columns, rows, cells, hasMore, isSample, lacksData } = preview;
  const count = entryOf(useFlow().status?.counts, stream);
  const [selected, setSelected] = useState<number>();
  const summary = useCall<StreamStatistics>(rows > 0 ? 'flows/statistics' : null, request, {
    delay: statisticsDelay,
  }).data;
  const cell = useCallback((row: number, column: number) => cells[column]?.[row], [cells]);
  const statisticsOf = (column: number) =>
    summary?.columns[column]?.name === columns[column]?.name ? summary?.statistics[column] : undefined;

  if (lacksData && rows === 0) {
    return (
      <EmptyState icon={<DatabaseZap />} title={t('lacksData')}>
        {t('lacksDataHelp')}
      </EmptyState>
    );
  }
  const name = columns[selected ?? -1]?.name;
  const statistics = statisticsOf(selected ?? -1);
  const rowsText = () => {
    if (rows === 0) return t(isSample ? 'noRowsInSample' : 'noRows');
    if (!hasMore) return t('rowCount', { count: rows });
    return count === undefined ? t('firstRowsOnly', { shown: rows }) : t('firstRows', { shown: rows, count });
  };
  return (
    <>
      <DataGrid
        label={t('previewOf', { stream })}
        columns={columns}
        rowCount={rows}
        cell={cell}
        selectedColumn={selected}
        onSelectColumn={(column) => setSelected(column === selected ? undefined : column)}
        headerExtra={(column) => <SmallBars statistics={statisticsOf(column)} rows={summary?.rows ?? 0} />}
        headerExtraHeight={26}
      />
      {name !== undefined && summary && statistics && (
        <StatisticsCard
          column={name}
          statistics={statistics}
          rows={summary.rows}
          onClose={() => setSelected(undefined)}
        />
      )}
      <div className="flow-footer" role="status">
        <span>{rowsText()}</span>
        <span>{t('columnCount', { count: columns.length })}</span>
        <span className="spacer" />
        {lacksData && <Badge tone="warning">{t('lacksData')}</Badge>}
        {isSample && (
          <Badge tone="warning" title={t('sampleHelp')}>
            {t('sample')}
          </Badge>
        )}
      </div>
    </>
  );
}
