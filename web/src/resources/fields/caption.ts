import { asText } from '../../api/json';
import type { Field, FieldProps } from '../../components';

export const captionOf = ({ field, label, help, error }: FieldProps) => ({
  label,
  help,
  error,
  required: field.required,
});

export const choicesOf = (field: Field) => (field.choices ?? []).map(({ value }) => asText(value));
