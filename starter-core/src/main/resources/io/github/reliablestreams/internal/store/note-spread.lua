-- Notes, in the stream's own slot, that a group has completed idempotency keys in other slots.
-- KEYS: stream, the note
-- ARGV: group, the note's time to live
ignoreMemoryLimit(KEYS[1], ARGV[1])
call('SET', KEYS[2], '1', 'PX', ARGV[2])
