-- Takes, renews or releases a lock.
-- KEYS: the lock
-- ARGV: the holder's token, milliseconds to hold it for or 0 to release it
-- Returns 0 if another has it, else 1.
if (call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
if ARGV[2] == '0' then call('DEL', KEYS[1]) else call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) end
return 1
