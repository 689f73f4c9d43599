// No table changes. The version keeps out an older Headroom, which would fail on these parts and drop that setting.
export default `
  -- A message's parts may now be pictures, tool calls and results, and settings may hold a reasoning level.
`;
