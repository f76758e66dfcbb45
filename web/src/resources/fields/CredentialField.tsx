import { asObject, asText, getAt } from '../../api/json';
import { type FieldProps, Labelled, Select } from '../../components';
import { DynamicInput } from '../DynamicInput';
import { useText } from '../messages';
import { useConnections } from '../model';
import { referenceTo } from '../ReferencePicker';
import { captionOf } from './caption';

const vaultSecret = 'AzureKeyVaultSecret';

/** A secret is named in a Key Vault. One that is written in the file is never shown, and none can be typed into Git. */
export function CredentialField(props: FieldProps) {
  const t = useText();
  const { field, label, value, onChange, isReadOnly } = props;
  const vaults = (useConnections().data ?? []).filter(({ family }) => family === 'vault').map(({ name }) => name);
  const type = asText(getAt(value, ['type']));
  const isText = field.takesText === true && (type === '' || type === 'Expression');
  const source = type === vaultSecret ? 'vault' : isText ? 'text' : value === undefined ? 'none' : 'hidden';
  const options = [
    field.takesText === true ? { value: 'text', label: t('inDefinition') } : { value: 'none', label: t('notSet') },
    ...(source === 'hidden' ? [{ value: source, label: t('hiddenSecret') }] : []),
    { value: 'vault', label: t('vaultSecret') },
  ];
  const storeNamed = (name = '') => referenceTo('linkedService', name);
  const choose = (next: string) =>
    onChange(next === 'vault' ? { type: vaultSecret, store: storeNamed(vaults[0]), secretName: '' } : undefined);

  return (
    <Labelled {...captionOf(props)} isGroup>
      <Select
        aria-label={t('sourceOf', { label })}
        value={source}
        options={options}
        onChange={choose}
        disabled={isReadOnly}
      />
      {source === 'text' && <DynamicInput label={label} value={value} onChange={onChange} isReadOnly={isReadOnly} />}
      {source === 'vault' && (
        <div className="vault-secret">
          <Select
            aria-label={t('vaultOf', { label })}
            value={asText(getAt(value, ['store', 'referenceName']))}
            options={vaults.length > 0 ? vaults.map((name) => ({ value: name })) : [{ value: '', label: t('noVault') }]}
            onChange={(name) => onChange({ ...asObject(value), store: storeNamed(name) })}
            disabled={isReadOnly}
          />
          <DynamicInput
            label={t('secretNameOf', { label })}
            placeholder={t('secretName')}
            value={getAt(value, ['secretName'])}
            onChange={(secretName) => onChange({ ...asObject(value), secretName: secretName ?? '' })}
            isReadOnly={isReadOnly}
          />
        </div>
      )}
    </Labelled>
  );
}
