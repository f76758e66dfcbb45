import { defineConfig } from 'vite';

export default defineConfig({
  // The server writes a new value here each time. The code editor needs it for its styles.
  html: { cspNonce: 'STYLE_NONCE' },
  build: {
    // The first that can keep the digits of a JSON number.
    target: ['chrome123', 'firefox135', 'safari18.4'],
    emptyOutDir: true,
    license: { fileName: 'designer-licenses.md' },
    assetsInlineLimit: 0,
    cssCodeSplit: false,
    modulePreload: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 4096,
    // page.s names each file.
    rolldownOptions: {
      checks: { moduleLevelDirective: false, pluginTimings: false },
      output: {
        codeSplitting: false,
        entryFileNames: 'designer.js',
        assetFileNames: ({ names }) => (names[0]?.endsWith('.css') ? 'designer.css' : '[name][extname]'),
      },
    },
  },
});
