export default `
CREATE TABLE crash_reports (
  id TEXT PRIMARY KEY,
  report TEXT NOT NULL
) STRICT;

CREATE TABLE lessons (
  model TEXT NOT NULL,
  kind TEXT NOT NULL,
  backend_setting TEXT NOT NULL,
  setup TEXT NOT NULL,
  lesson TEXT NOT NULL,
  PRIMARY KEY (model, kind, backend_setting)
) STRICT;

CREATE TABLE measurements (
  key TEXT PRIMARY KEY,
  value TEXT NOT NULL
) STRICT;
`;
