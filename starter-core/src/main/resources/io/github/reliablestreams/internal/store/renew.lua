-- Renews the leases on entries that a consumer still owns.
-- KEYS: stream
-- ARGV: group, consumer, ids...
-- Returns for each id: 1 renewed, 0 not this consumer's, -1 deleted from the stream.
local stream, group, consumer = KEYS[1], ARGV[1], ARGV[2]

local results = {}
for i = 3, #ARGV do
  local entry = pending(stream, group, ARGV[i])
  if entry and entry[2] == consumer then
    results[i - 2] = assign(stream, group, ARGV[i], consumer, entry[4]) and 1 or -1
  else
    results[i - 2] = 0
  end
end
return results
