import { defineMessages } from '../i18n';

export const useText = defineMessages({
  en: {
    values: 'Values of {label}',
    result: 'Result',
    signature: 'Signature',
    run: 'Its value is known only in a run.',
    'last-run': 'With the outputs of the latest run.',
    groups: 'It has a value for each group or window. The preview shows them.',
    'no-input': 'Only its syntax is checked until the step has an input.',
  },
  ja: {
    values: '{label} の値',
    result: '結果',
    signature: 'シグネチャ',
    run: '値は実行時に決まります。',
    'last-run': '直近の実行の出力を使っています。',
    groups: '値はグループまたはウィンドウごとに決まります。プレビューで確認できます。',
    'no-input': 'ステップに入力がつながるまでは、構文だけを検査します。',
  },
});
