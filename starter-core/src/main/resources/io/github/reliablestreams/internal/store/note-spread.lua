-- Notes, in the stream's own slot, that a group has completed idempotency keys in other slots.
-- KEYS: stream, the note
-- ARGV: group, for how many milliseconds the note has to last
ignoreMemoryLimit(KEYS[1], ARGV[1])
local ends = now() + ARGV[2]
if ends > tonumber(call('GET', KEYS[2]) or 0) then call('SET', KEYS[2], ends, 'PX', ARGV[2]) end
