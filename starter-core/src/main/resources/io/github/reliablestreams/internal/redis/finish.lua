-- Acknowledges entries and, in the same step, marks their idempotency keys as done.
-- KEYS: stream, crashes, then the idempotency keys
-- ARGV: group, time to live, then the ids, 1,000 at most
local stream, group = KEYS[1], ARGV[1]
ignoreMemoryLimit(stream, group)

for i = 3, #KEYS do call('SET', KEYS[i], 'done', 'PX', ARGV[2]) end
if call('EXISTS', KEYS[2]) == 1 then call('HDEL', KEYS[2], unpack(ARGV, 3)) end
return call('XACK', stream, group, unpack(ARGV, 3))
