-- Moves a paused group that has nothing in flight, and forgets one page of its parked entries.
-- KEYS: stream, due, crashes, paused
-- ARGV: group, the parking consumer, the id to go on after, the id from which to forget parked entries
-- Returns 0 when done, 1 if there are more to forget, -1 if the group is not paused or has entries in flight.
local stream, group, position = KEYS[1], ARGV[1], ARGV[3]

if call('EXISTS', KEYS[4]) == 0 then return -1 end
for _, info in ipairs(call('XINFO', 'CONSUMERS', stream, group)) do
  info = named(info)
  if info.name ~= ARGV[2] and info.name ~= WAITING_LETTERS and info.pending > 0 then return -1 end
end

-- A group that is placed past the end would skip new entries in silence.
if not call('XRANGE', stream, '(' .. position, '+', 'COUNT', 1)[1] then position = '$' end
ignoreMemoryLimit(stream, group)
call('XGROUP', 'SETID', stream, group, position)

local ids = {}
for i, entry in ipairs(call('XPENDING', stream, group, ARGV[4], '+', 1000)) do ids[i] = entry[1] end
if #ids > 0 then
  call('XACK', stream, group, unpack(ids))
  call('ZREM', KEYS[2], unpack(ids))
  call('HDEL', KEYS[3], unpack(ids))
end
if not call('XPENDING', stream, group, '-', '+', 1)[1] then call('DEL', KEYS[2], KEYS[3]) end
return #ids == 1000 and 1 or 0
