import { type ReactNode, useState } from 'react';
import { create } from 'zustand';
import { diagnosticOf } from '../api/client';
import type { Diagnostic, ResourceKind, ResourceRef } from '../api/types';
import { useCall } from '../api/useCall';
import { Button, DiagnosticList, Dialog, Labelled, TextInput } from '../components';
import { stateOf, unsavedDocuments } from './documents';
import { createResource, deleteResource, duplicateResource, freeName, renameResource } from './factory';
import { KindIcon } from './kinds';
import { useText } from './messages';
import { navigate, useRoute } from './router';
import { save, saveAll } from './saving';
import { kindViews } from './views';

type Action = 'rename' | 'duplicate' | 'delete';

const useQuestion = create<{ action: Action | 'create'; resource: ResourceRef } | null>(() => null);
const close = () => useQuestion.setState(null, true);

export function askToCreate(kind: ResourceKind): void {
  useQuestion.setState({ action: 'create', resource: { kind, name: freeName(kind, kind) } }, true);
}

export function askAbout(action: Action, { kind, name }: ResourceRef): void {
  useQuestion.setState({ action, resource: { kind, name } }, true);
}

interface ConfirmationProps {
  title: string;
  verb: string;
  isDanger?: boolean;
  isReady?: boolean;
  act: () => Promise<void>;
  children: ReactNode;
}

/** Stays open, with the cause, if `act` fails. */
function Confirmation({ title, verb, isDanger, isReady = true, act, children }: ConfirmationProps) {
  const [progress, setProgress] = useState<{ isBusy?: boolean; failure?: Diagnostic }>({});
  const submit = () => {
    setProgress({ isBusy: true });
    act().then(close, (failure) => setProgress({ failure: diagnosticOf(failure) }));
  };
  return (
    <Dialog
      title={title}
      onClose={close}
      onSubmit={submit}
      actions={
        <Button type="submit" variant={isDanger ? 'danger' : 'primary'} disabled={!isReady || progress.isBusy}>
          {verb}
        </Button>
      }
    >
      {children}
      {progress.failure && (
        <div role="alert">
          <DiagnosticList diagnostics={[progress.failure]} />
        </div>
      )}
    </Dialog>
  );
}

interface NamingProps {
  title: string;
  verb: string;
  /** The kind, and the name to start from. */
  suggestion: ResourceRef;
  help?: string;
  /** False if it was given up. Otherwise the resource of that name is opened. */
  act: (name: string) => Promise<boolean>;
  children?: ReactNode;
}

function Naming({ title, verb, suggestion, help, act, children }: NamingProps) {
  const t = useText();
  const [typed, setTyped] = useState(suggestion.name);
  const name = typed.trim();
  const actAndOpen = async () => {
    if (await act(name)) navigate([suggestion.kind, name]);
  };
  return (
    <Confirmation title={title} verb={verb} isReady={name !== ''} act={actAndOpen}>
      <Labelled label={t('name')} help={help}>
        <TextInput value={typed} onChange={setTyped} onFocus={(event) => event.target.select()} />
      </Labelled>
      {children}
    </Confirmation>
  );
}

function useUsage(resource: ResourceRef) {
  return useCall<{ users: ResourceRef[]; version: string }>('documents/users', resource).data;
}

function Users({ heading, users = [] }: { heading: string; users?: ResourceRef[] }) {
  if (users.length === 0) return null;
  return (
    <div>
      <p>{heading}</p>
      <ul className="resource-list">
        {users.map(({ kind, name }) => (
          <li key={`${kind}/${name}`} className="row">
            <KindIcon kind={kind} />
            <span className="truncate">{name}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Renaming({ resource }: { resource: ResourceRef }) {
  const t = useText();
  const usage = useUsage(resource);
  const act = async (name: string) => {
    if (name === resource.name || !(await saveAll())) return false;
    await renameResource(resource, name);
    return true;
  };
  const help = unsavedDocuments().length > 0 ? t('savesFirst') : undefined;
  return (
    <Naming
      title={t('renameTitle', { name: resource.name })}
      verb={t('rename')}
      suggestion={resource}
      help={help}
      act={act}
    >
      <Users heading={t('usersFollow')} users={usage?.users} />
    </Naming>
  );
}

function Deleting({ resource }: { resource: ResourceRef }) {
  const t = useText();
  const usage = useUsage(resource);
  const [kind, name] = useRoute().path;
  const act = async () => {
    await deleteResource(resource, stateOf(resource)?.saved.version ?? usage?.version ?? '');
    if (kind === resource.kind && name === resource.name) navigate([]);
  };
  return (
    <Confirmation title={t('deleteTitle', { name: resource.name })} verb={t('delete')} isDanger act={act}>
      <p>{t('deleteHelp')}</p>
      <Users heading={t('usersBreak')} users={usage?.users} />
    </Confirmation>
  );
}

/** Whichever of them has been asked for. */
export function ResourceDialogs() {
  const t = useText();
  const question = useQuestion();
  if (!question) return null;
  const { action, resource } = question;
  const { kind } = resource;
  if (action === 'rename') return <Renaming resource={resource} />;
  if (action === 'delete') return <Deleting resource={resource} />;
  if (action === 'duplicate') {
    const duplicate = async (name: string) => {
      if (!(await save(resource))) return false;
      await duplicateResource(resource, name);
      return true;
    };
    return (
      <Naming
        title={t('duplicateTitle', { name: resource.name })}
        verb={t('duplicate')}
        suggestion={{ kind, name: freeName(kind, `${resource.name}_copy`) }}
        help={unsavedDocuments().length > 0 ? t('savesFirst') : undefined}
        act={duplicate}
      />
    );
  }
  const { NewDialog, blank = {} } = kindViews[kind];
  if (NewDialog) return <NewDialog onClose={close} />;
  const make = (name: string) => createResource(kind, name, blank).then(() => true);
  return (
    <Naming
      title={t('newTitle', { kind: t(kind).toLowerCase() })}
      verb={t('create')}
      suggestion={resource}
      act={make}
    />
  );
}
