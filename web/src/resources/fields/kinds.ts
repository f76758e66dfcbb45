import type { FieldKinds } from '../../components';
import { BindingField } from './BindingField';
import { BrowseField } from './BrowseField';
import { CredentialField } from './CredentialField';
import { DeclarationsField, DynamicPairsField } from './namedFields';
import { ArgumentsField, DatasetField, PipelineCallField, PipelineCallsField, ReferenceField } from './referenceFields';
import { ChoiceOrTextField, DynamicField, ModeField, NumbersField, SeveralChoicesField } from './valueFields';

/** The kinds of field that the server's forms of activities and definitions add to the general ones. */
export const settingKinds: FieldKinds = {
  dynamic: DynamicField,
  dynamicLines: DynamicField,
  dynamicNumber: DynamicField,
  dynamicPairs: DynamicPairsField,
  choiceOrText: ChoiceOrTextField,
  severalChoices: SeveralChoicesField,
  numbers: NumbersField,
  mode: ModeField,
  credential: CredentialField,
  declarations: DeclarationsField,
  dataset: DatasetField,
  reference: ReferenceField,
  arguments: ArgumentsField,
  pipelineCall: PipelineCallField,
  pipelineCalls: PipelineCallsField,
  binding: BindingField,
  browse: BrowseField,
};
