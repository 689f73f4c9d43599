import { Input, NumberField as AriaNumberField, type NumberFieldProps } from 'react-aria-components';
import { classes } from './classes.ts';
import { Field, type FieldProps } from './Field.tsx';

interface Props extends FieldProps, Omit<NumberFieldProps, 'className' | 'children' | 'value' | 'onChange'> {
  /** Undefined is an empty field, which shows the placeholder. */
  value: number | undefined;
  onChange: (value: number | undefined) => void;
  placeholder?: string;
  unit?: string;
}

export function NumberField(props: Props) {
  const { label, hideLabel, description, error, value, onChange, placeholder, unit, ...rest } = props;
  return (
    <AriaNumberField
      isWheelDisabled
      {...rest}
      isInvalid={error ? true : undefined}
      value={value ?? Number.NaN}
      onChange={(next) => onChange(Number.isNaN(next) ? undefined : next)}
    >
      <Field label={label} hideLabel={hideLabel} description={description} error={error}>
        <div className="relative flex items-center">
          <Input placeholder={placeholder} className={classes('field tabular-nums', unit && 'pr-14')} />
          {unit && <span className="pointer-events-none absolute right-2.5 text-xs text-muted">{unit}</span>}
        </div>
      </Field>
    </AriaNumberField>
  );
}
