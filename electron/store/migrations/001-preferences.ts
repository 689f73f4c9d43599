export default `CREATE TABLE preferences (key TEXT PRIMARY KEY, value TEXT NOT NULL);`;
