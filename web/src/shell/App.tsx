import './shell.css';
import { KeyRound, MapPinOff, MonitorX } from 'lucide-react';
import { useEffect } from 'react';
import { keepsNumbers } from '../api/json';
import { resourceKinds, type ResourceRef } from '../api/types';
import { Banner, DiagnosticList, EmptyState, ErrorState, Notices, QuotedText, SplitPane } from '../components';
import { useLanguage } from '../i18n';
import { ConflictDialog } from './ConflictDialog';
import { keyOf } from './documents';
import { DocumentView } from './DocumentView';
import { ErrorBoundary } from './ErrorBoundary';
import { refreshFactory, useFactory, watchFactory } from './factory';
import { useText } from './messages';
import { ResourceDialogs } from './ResourceDialogs';
import { useRoute } from './router';
import { useShortcuts } from './shortcuts';
import { Sidebar, SidebarRail, useSidebar } from './Sidebar';
import { useTheme } from './theme';
import { pages } from './views';

function useShownResource(): ResourceRef | undefined {
  const [first, name] = useRoute().path;
  const kind = resourceKinds.find((each) => each === first);
  return kind && name !== undefined ? { kind, name } : undefined;
}

function Page() {
  const t = useText();
  const [first = ''] = useRoute().path;
  const Shown = Object.hasOwn(pages, first) ? pages[first] : undefined;
  return (
    <ErrorBoundary key={first}>
      {Shown ? (
        <Shown />
      ) : (
        <EmptyState icon={<MapPinOff />} title={t('noPage')}>
          {t('noPageHelp')}
        </EmptyState>
      )}
    </ErrorBoundary>
  );
}

function Workbench({ factoryName }: { factoryName: string }) {
  const t = useText();
  const resource = useShownResource();
  const failure = useFactory((state) => state.failure);
  const isSidebarOpen = useSidebar();
  useShortcuts(resource);
  return (
    <div className="workbench">
      <title>{[resource?.name, factoryName, 'millrace'].filter(Boolean).join(' · ')}</title>
      {!isSidebarOpen && <SidebarRail />}
      <SplitPane id="sidebar" direction="row" sized="first" initialSize={232} minimumSize={180}>
        {isSidebarOpen && <Sidebar factoryName={factoryName} shown={resource} />}
        <main className="fill">
          {failure && (
            <Banner tone="danger">
              {failure.code === 'unauthorized' || failure.code === 'unreachable' ? (
                <QuotedText text={t(failure.code)} />
              ) : (
                <DiagnosticList diagnostics={[failure]} />
              )}
            </Banner>
          )}
          {resource ? <DocumentView key={keyOf(resource)} resource={resource} /> : <Page />}
        </main>
      </SplitPane>
      <ResourceDialogs />
      <ConflictDialog />
      <Notices />
    </div>
  );
}

function Obstacle() {
  const t = useText();
  const failure = useFactory((state) => state.failure);
  if (!keepsNumbers) {
    return (
      <EmptyState icon={<MonitorX />} title={t('oldBrowser')}>
        {t('oldBrowserHelp')}
      </EmptyState>
    );
  }
  if (failure?.code === 'unauthorized') {
    return (
      <EmptyState icon={<KeyRound />} title={t('noToken')}>
        <QuotedText text={t('noTokenHelp')} />
      </EmptyState>
    );
  }
  return failure && <ErrorState title={t('noFactory')} error={failure} onRetry={() => void refreshFactory()} />;
}

export function App() {
  const factoryName = useFactory((state) => state.listing?.name);
  const language = useLanguage();
  const theme = useTheme();

  useEffect(() => {
    if (keepsNumbers) void watchFactory();
  }, []);
  useEffect(() => {
    document.documentElement.lang = language;
    document.documentElement.dataset.theme = theme;
  }, [language, theme]);

  if (factoryName !== undefined) return <Workbench factoryName={factoryName} />;
  return (
    <main className="workbench">
      <Obstacle />
    </main>
  );
}
