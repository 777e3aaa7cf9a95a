-- Lists the ids of a stream's latest entries. It stops early once it has loaded a megabyte.
-- KEYS: stream
-- ARGV: the highest id to list or '+', most ids
-- Returns the ids, newest first.
local ids, upTo, bytesLeft = {}, ARGV[1], 1048576
while #ids < tonumber(ARGV[2]) and bytesLeft > 0 do
  local entry = call('XREVRANGE', KEYS[1], upTo, '-', 'COUNT', 1)[1]
  if not entry then break end
  ids[#ids + 1] = entry[1]
  upTo, bytesLeft = '(' .. entry[1], bytesLeft - sizeOf(entry[2])
end
return ids
