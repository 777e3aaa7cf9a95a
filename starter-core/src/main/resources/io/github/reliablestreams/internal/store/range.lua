-- Reads entries up to a bound in bytes, which COUNT can't give. It returns at least one if there is any.
-- KEYS: stream
-- ARGV: XRANGE or XREVRANGE, where to start, where to end, most entries, bytes to stop at
-- Returns {{{id, fields}...}, 1 if more follow}.
local from, most, bytesLeft, entries = ARGV[2], tonumber(ARGV[4]), tonumber(ARGV[5]), {}
while true do
  local entry = call(ARGV[1], KEYS[1], from, ARGV[3], 'COUNT', 1)[1]
  if not entry or #entries == most or bytesLeft <= 0 then return {entries, entry and 1 or 0} end
  entries[#entries + 1], from, bytesLeft = entry, '(' .. entry[1], bytesLeft - sizeOf(entry[2])
end
