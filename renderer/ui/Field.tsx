import type { ReactNode } from 'react';
import { FieldError, Label, Text } from 'react-aria-components';

export interface FieldProps {
  label: string;
  /** Keeps the label for screen readers only, as inside a `Row`. */
  hideLabel?: boolean;
  description?: string;
  error?: string;
  className?: string;
}

/** The label above a control, and the help and error below it. */
export function Field({ label, hideLabel, description, error, children }: FieldProps & { children: ReactNode }) {
  return (
    <div className="relative flex flex-col gap-1">
      <Label className={hideLabel ? 'sr-only' : 'font-medium'}>{label}</Label>
      {children}
      {description && (
        <Text slot="description" className="text-xs text-muted">
          {description}
        </Text>
      )}
      <FieldError className="text-xs text-danger">{error}</FieldError>
    </div>
  );
}
