import type { ComponentType } from 'react';
import type { JsonObject } from '../api/json';
import type { ResourceKind } from '../api/types';
import { FlowEditor } from '../flows/FlowEditor';
import { Monitor } from '../monitor/Monitor';
import { PipelineEditor } from '../pipelines/PipelineEditor';
import { NewConnection, NewDataset, NewTrigger } from '../resources/newDialogs';
import { ResourceEditor } from '../resources/ResourceEditor';
import { StartPage } from '../start/StartPage';
import type { OpenDocument } from './documents';

export interface KindViews {
  /** Without one, a document is edited as JSON. */
  Editor?: ComponentType<{ document: OpenDocument }>;
  /** The properties of a new one, which is then asked only for its name. */
  blank?: JsonObject;
  /** In place of that. It makes the resource and opens it. */
  NewDialog?: ComponentType<{ onClose: () => void }>;
}

export const kindViews: Record<ResourceKind, KindViews> = {
  pipeline: {
    Editor: PipelineEditor,
    blank: { activities: [], annotations: [] },
  },
  dataflow: {
    Editor: FlowEditor,
    blank: {
      type: 'MappingDataFlow',
      typeProperties: { sources: [], sinks: [], transformations: [], scriptLines: [] },
    },
  },
  dataset: { Editor: ResourceEditor, NewDialog: NewDataset },
  linkedService: { Editor: ResourceEditor, NewDialog: NewConnection },
  trigger: { Editor: ResourceEditor, NewDialog: NewTrigger },
  factory: {},
};

/** By the first part of the route. */
export const pages: Record<string, ComponentType | undefined> = {
  '': StartPage,

  monitor: Monitor,
};
