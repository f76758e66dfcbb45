import { Plus, X } from 'lucide-react';
import { type ReactNode, use } from 'react';
import { asObject, asText, getAt, type Json, type JsonObject, setAt } from '../../api/json';
import { Button, type FieldProps, IconButton, Labelled, notify, Select, TextInput } from '../../components';
import { DynamicInput, literalOf } from '../DynamicInput';
import { EditingContext, rename } from '../editing';
import { useText } from '../messages';
import { unusedName } from '../model';
import { captionOf, choicesOf } from './caption';

const renamed = (members: JsonObject, from: string, to: string): JsonObject =>
  Object.fromEntries(Object.entries(members).map(([name, member]) => [name === from ? to : name, member]));

interface NamedRowsProps {
  of: FieldProps;
  headings: string[];
  blank: Json;
  /** The cells after the name. */
  children: (name: string, member: Json | undefined, replace: (member: Json) => void) => ReactNode;
}

/** An object's members, a row each. If expressions can name them, the field says as `what`, and those follow a rename. */
function NamedRows({ of, headings, blank, children }: NamedRowsProps) {
  const t = useText();
  const editing = use(EditingContext);
  const { field, label, onChange, isReadOnly } = of;
  const members = asObject(of.value);
  const names = Object.keys(members);

  const changeName = (from: string, to: string) => {
    if (
      to === '' ||
      unusedName(
        to,
        names.filter((name) => name !== from),
      ) !== to
    ) {
      notify(t('nameRefused'), 'warning');
    } else if (editing && typeof field.what === 'string') {
      rename(editing.document, { what: field.what, from, to }, (properties) =>
        setAt(properties, field.path, renamed(asObject(getAt(properties, field.path)), from, to)),
      );
    } else {
      onChange(renamed(members, from, to));
    }
  };
  const remove = (name: string) =>
    onChange(
      names.length > 1 ? Object.fromEntries(Object.entries(members).filter(([other]) => other !== name)) : undefined,
    );

  return (
    <div className="wide">
      <Labelled {...captionOf(of)} isGroup>
        {names.length > 0 && (
          <table className="named-rows" aria-label={label}>
            <thead>
              <tr>
                {[t('name'), ...headings].map((heading) => (
                  <th key={heading}>{heading}</th>
                ))}
                <td />
              </tr>
            </thead>
            <tbody>
              {names.map((name, index) => (
                <tr key={index}>
                  <td>
                    <TextInput
                      aria-label={t('nameAt', { label, number: index + 1 })}
                      value={name}
                      onCommit={(to) => changeName(name, to.trim())}
                      readOnly={isReadOnly}
                    />
                  </td>
                  {children(name, members[name], (member) => onChange({ ...members, [name]: member }))}
                  <td>
                    {!isReadOnly && (
                      <IconButton label={t('remove', { name })} icon={<X />} onClick={() => remove(name)} />
                    )}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
        {!isReadOnly && (
          <Button
            className="form-add"
            icon={<Plus />}
            aria-label={t('addTo', { label })}
            onClick={() => onChange({ ...members, [unusedName('name', names)]: blank })}
          >
            {t('add')}
          </Button>
        )}
      </Labelled>
    </div>
  );
}

export function DynamicPairsField(props: FieldProps) {
  const t = useText();
  const { value, label, onChange, isReadOnly } = props;
  // The whole object may be one expression.
  if (typeof value === 'string' || getAt(value, ['type']) === 'Expression') {
    return (
      <Labelled {...captionOf(props)} isGroup>
        <DynamicInput label={label} value={value} onChange={onChange} isReadOnly={isReadOnly} />
      </Labelled>
    );
  }
  return (
    <NamedRows of={props} headings={[t('value')]} blank="">
      {(name, member, replace) => (
        <td>
          <DynamicInput
            label={t('valueOf', { name })}
            value={member}
            onChange={(next) => replace(next ?? '')}
            isReadOnly={isReadOnly}
          />
        </td>
      )}
    </NamedRows>
  );
}

/** Parameters and variables, which have defaults; or a procedure's arguments, which have values. */
export function DeclarationsField(props: FieldProps) {
  const t = useText();
  const { field, isReadOnly } = props;
  const types = choicesOf(field);
  const hasDefaults = field.what !== undefined;
  return (
    <NamedRows of={props} headings={[t('type'), t(hasDefaults ? 'default' : 'value')]} blank={{ type: types[0] }}>
      {(name, member, replace) => {
        const declaration = asObject(member);
        const type = asText(declaration.type);
        const usual = asText(declaration.defaultValue);
        return (
          <>
            <td className="named-type">
              <Select
                aria-label={t('typeOf', { name })}
                value={types.find((known) => known.toLowerCase() === type.toLowerCase()) ?? type}
                options={types.map((value) => ({ value }))}
                onChange={(next) => replace({ ...declaration, type: next, defaultValue: literalOf(usual, next) })}
                disabled={isReadOnly}
              />
            </td>
            <td>
              {hasDefaults ? (
                <TextInput
                  aria-label={t('defaultOf', { name })}
                  value={usual}
                  onChange={(text) => replace({ ...declaration, defaultValue: literalOf(text, type) })}
                  readOnly={isReadOnly}
                />
              ) : (
                <DynamicInput
                  label={t('valueOf', { name })}
                  value={declaration.value}
                  onChange={(value) => replace({ ...declaration, value: value ?? null })}
                  isReadOnly={isReadOnly}
                />
              )}
            </td>
          </>
        );
      }}
    </NamedRows>
  );
}
