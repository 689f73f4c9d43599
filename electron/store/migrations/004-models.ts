export default `
  -- The library. Everything from is_missing on is a cache of what the files last said.
  CREATE TABLE models (
    path TEXT PRIMARY KEY,
    origin TEXT NOT NULL,
    name TEXT NOT NULL,
    is_forgotten INTEGER NOT NULL DEFAULT 0,
    download_version TEXT, -- names the bytes that were downloaded; null once the file has changed
    is_missing INTEGER NOT NULL DEFAULT 0,
    facts TEXT NOT NULL,
    costs TEXT
  );

  CREATE TABLE downloads (
    id TEXT PRIMARY KEY,
    model TEXT NOT NULL,
    folder TEXT NOT NULL,
    state TEXT NOT NULL
  );
`;
