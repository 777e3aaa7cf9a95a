-- Marks idempotency keys as done, and ends their reservations. It precedes the acknowledgement: if that fails, the
-- entries come back as duplicates. It follows key-table.lua.
-- KEYS 1: reservations
-- As in ignoreMemoryLimit, but the stream may be in another slot.
call('HDEL', KEYS[1], '')

for key = 1, keyCount do addKey(key) end
return call('HDEL', KEYS[1], unpack(digests))
