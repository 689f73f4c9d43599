export default `
  -- An import writes in many short transactions. Its rows stay hidden until its row here is gone.
  CREATE TABLE unfinished_imports (id INTEGER PRIMARY KEY AUTOINCREMENT);

  CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    origin TEXT NOT NULL, -- names the chat across exports and imports
    import_id INTEGER NOT NULL DEFAULT 0,
    pinned INTEGER NOT NULL DEFAULT 0,
    created_at_ms INTEGER NOT NULL,
    updated_at_ms INTEGER NOT NULL,
    deleted_at_ms INTEGER,
    shown_message_id INTEGER, -- picks the branch; null while the chat is blank
    title TEXT NOT NULL,
    title_terms TEXT NOT NULL,
    settings TEXT NOT NULL,
    draft TEXT NOT NULL DEFAULT ''
  );
  CREATE INDEX chats_in_list_order ON chats (pinned, updated_at_ms);
  CREATE INDEX chats_by_origin ON chats (origin);
  CREATE INDEX chats_deleted ON chats (deleted_at_ms) WHERE deleted_at_ms IS NOT NULL;
  CREATE VIEW visible_chats AS
    SELECT * FROM chats WHERE deleted_at_ms IS NULL AND import_id NOT IN (SELECT id FROM unfinished_imports);

  CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    parent_id INTEGER CHECK (parent_id < id),
    import_id INTEGER NOT NULL DEFAULT 0,
    origin TEXT NOT NULL,
    role TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at_ms INTEGER NOT NULL,
    details TEXT NOT NULL,
    parts TEXT NOT NULL
  );
  CREATE INDEX messages_by_chat ON messages (chat_id, parent_id, import_id);
  CREATE INDEX messages_by_import ON messages (import_id);
  CREATE VIEW visible_messages AS
    SELECT * FROM messages WHERE import_id NOT IN (SELECT id FROM unfinished_imports);

  CREATE TABLE attachments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    message_id INTEGER REFERENCES messages ON DELETE CASCADE, -- null until it is sent
    name TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    passages_only INTEGER NOT NULL DEFAULT 0,
    text TEXT NOT NULL
  );
  CREATE INDEX attachments_by_chat ON attachments (chat_id);
  CREATE INDEX attachments_by_message ON attachments (message_id);

  -- Terms arrive already folded and split, so the tokenizer only has to cut at spaces.
  CREATE VIRTUAL TABLE message_terms USING fts5(
    terms, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '#$%&+<=>@^~'"
  );
  -- Merging later than the defaults makes a large import, and undoing one, much cheaper.
  INSERT INTO message_terms (message_terms, rank) VALUES ('automerge', 8);
  INSERT INTO message_terms (message_terms, rank) VALUES ('deletemerge', 50);
  CREATE TRIGGER forget_terms AFTER DELETE ON messages BEGIN
    DELETE FROM message_terms WHERE rowid = old.id;
  END;
`;
