-- Reserves idempotency keys for the entries that are about to run. Reservations are fields of one hash, since a
-- command for each key would halve a listener's speed. It follows key-table.lua, whose digests must all differ.
-- KEYS 1: reservations
-- ARGV: the entry's name for each digest
-- Returns {position, holder} for each entry that may not run. The holder is the entry that has reserved its key, or ''
--       if that key is done.
local ARGV, reservations = ARGV, KEYS[1]
-- As in ignoreMemoryLimit, but the stream may be in another slot.
call('HDEL', reservations, '')

local holders = call('HMGET', reservations, unpack(digests))
local refused, reserved, size = {}, {}, 0
for key = 1, keyCount do
  local entry, holder = ARGV[key], holders[key]
  if findKey(key) then
    refused[#refused + 1] = {key, ''}
  elseif holder and holder ~= entry then
    refused[#refused + 1] = {key, holder}
  else
    reserved[size + 1], reserved[size + 2], size = digests[key], entry, size + 2
  end
end

-- Redis keeps a small hash as a list, which is slow for hundreds of fields. One long value ends that for good.
if size > 64 then call('HSET', reservations, '', string.rep('-', 1024)) end
if size > 0 then call('HSET', reservations, unpack(reserved)) end
if size > 64 then call('HDEL', reservations, '') end
return refused
