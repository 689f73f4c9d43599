import { Row } from '../ui/Page.tsx';
import { Select } from '../ui/Select.tsx';

interface Props<Id extends string> {
  title: string;
  description?: string;
  options: readonly { id: Id; label: string }[];
  value: Id;
  onChange: (id: Id) => void;
}

export function ChoiceRow<Id extends string>({ title, description, ...choice }: Props<Id>) {
  return (
    <Row title={title} description={description}>
      <Select {...choice} label={title} hideLabel className="w-48" />
    </Row>
  );
}
