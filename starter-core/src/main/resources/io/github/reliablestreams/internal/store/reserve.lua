-- Reserves idempotency keys for the entries that are about to run. Reservations are fields of one hash, since a
-- command for each key would halve a listener's speed.
-- KEYS: stream, reservations, then one idempotency key for each entry: 500 at most, all different
-- ARGV: group, then each entry's name
-- Returns {position, holder} for each entry that may not run. The holder is the entry that has reserved its key, or ''
--       if that key is done.
local KEYS, ARGV, count = KEYS, ARGV, #KEYS - 2
ignoreMemoryLimit(KEYS[1], ARGV[1])

local done = call('EXISTS', unpack(KEYS, 3)) > 0 and call('MGET', unpack(KEYS, 3)) or {}
local holders = call('HMGET', KEYS[2], unpack(KEYS, 3))
local refused, reserved, size = {}, {}, 0
for i = 1, count do
  local entry, holder = ARGV[i + 1], holders[i]
  if done[i] then
    refused[#refused + 1] = {i, ''}
  elseif holder and holder ~= entry then
    refused[#refused + 1] = {i, holder}
  else
    reserved[size + 1], reserved[size + 2], size = KEYS[i + 2], entry, size + 2
  end
end

-- Redis keeps a small hash as a list, which is slow for hundreds of fields. One long value ends that for good.
if size > 64 then call('HSET', KEYS[2], '', string.rep('-', 1024)) end
if size > 0 then call('HSET', KEYS[2], unpack(reserved)) end
if size > 64 then call('HDEL', KEYS[2], '') end
return refused
