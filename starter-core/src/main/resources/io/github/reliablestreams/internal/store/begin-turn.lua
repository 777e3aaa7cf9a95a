-- Gives a relay its turn at appending outbox rows, which ends the turn of any other.
-- KEYS: the relay hash
-- ARGV: the relay's name, the turn's token, for how many milliseconds no other relay may begin a turn
-- Returns 0 if it is another relay's turn, else 1.
local time = now()
local relay, ends = unpack(call('HMGET', KEYS[1], 'relay', 'ends'))
if relay and relay ~= ARGV[1] and tonumber(ends) > time then return 0 end
-- This gets the turn past a memory limit, since its rows may be cancellations.
call('HDEL', KEYS[1], 'turn')
call('HSET', KEYS[1], 'relay', ARGV[1], 'turn', ARGV[2], 'ends', time + ARGV[3])
return 1
