-- Counts entries in one bounded step. Redis has no command for that, and its own lag is missing on 6.2 and, on later
-- versions, missing or wrong once entries have been removed.
-- KEYS: stream
-- ARGV: the id to start after, the last id or '+', entries and bytes to stop at
-- Returns {entries, their bytes, the last id counted or the one to start after, 1 if no more follow, the stream's length}.
local last, entries, bytes, mostEntries, mostBytes = ARGV[1], 0, 0, tonumber(ARGV[3]), tonumber(ARGV[4])

-- XRANGE copies the bodies, so each page is sized by the one before.
local page, ended = 4, false
while not ended and entries < mostEntries and bytes < mostBytes do
  local found, size = call('XRANGE', KEYS[1], '(' .. last, ARGV[2], 'COUNT', page), 1
  for i = 1, #found do size = size + sizeOf(found[i][2]) end
  if #found > 0 then last = found[#found][1] end
  entries, bytes, ended = entries + #found, bytes + size, #found < page or last == ARGV[2]
  page = math.max(1, math.min(page * 4, 100, math.floor(page * 1e6 / size), mostEntries - entries))
end
return {entries, bytes, last, ended and 1 or 0, call('XLEN', KEYS[1])}
