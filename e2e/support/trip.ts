// Tools for a trip, and calls to them with arguments of every type.
import type { Tool } from '../../native/protocol/request.ts';
import type { Call } from './call-spellings.ts';

const record = (properties: object): object => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const field = (type: string, more: object = {}): object => ({ type, description: `A ${type}.`, ...more });

export const TOOLS: Tool[] = [
  {
    name: 'plan_trip',
    description: 'Plans a trip.',
    parameters: record({
      city: field('string'),
      days: field('integer'),
      flexible: field('boolean'),
      hours: field('array', { items: { type: 'integer' } }),
      note: field('string'),
      postcode: field('string'),
      start: field('object', record({ latitude: field('number') })),
    }),
  },
  { name: 'get_time', description: 'Tells the time.', parameters: record({ zone: field('string') }) },
  { name: 'list_trips', description: 'Lists the trips.' },
];

export const TRIP: Call = {
  name: 'plan_trip',
  arguments: {
    city: 'Zürich\'s "Altstadt" 長江 🌊',
    days: 3,
    flexible: true,
    hours: [6, 18],
    note: 'a < b & c\\d\n  indented',
    postcode: '8001',
    start: { latitude: -1.5 },
  },
};

export const ERRANDS: Call[] = [
  { name: 'get_time', arguments: { zone: 'São Paulo' } },
  { name: 'list_trips', arguments: {} },
  { name: 'get_time', arguments: { zone: 'Asia/Tokyo' } },
];
