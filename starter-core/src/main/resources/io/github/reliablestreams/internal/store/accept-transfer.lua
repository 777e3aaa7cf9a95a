-- Adds a partition's share of a transfer to its delayed messages, once, however often it is sent. It follows delayed.lua,
-- which has the other keys.
-- KEYS 5: the number of the last transfer that the partition has accepted
-- ARGV: the transfer's number, for how many milliseconds to remember it, then for each message its due time, how many names
--       and values it has, and those
local last = tonumber(call('GET', KEYS[5])) or 0
if last < tonumber(ARGV[1]) then
  -- Nothing rolls back, so find out first that these are allowed.
  ignoreMemoryLimit(stream, '')
  call('ZADD', dueTimes, 'XX', 0, '')
  call('SET', KEYS[5], last, 'XX', 'KEEPTTL')

  local at = 3
  while ARGV[at] do
    addDelayed(ARGV[at], 0, '*', unpack(ARGV, at + 2, at + 1 + ARGV[at + 1]))
    at = at + 2 + ARGV[at + 1]
  end
  call('SET', KEYS[5], ARGV[1])
end
-- This is written in any case, since WAIT vouches only for what precedes its connection's last write.
call('PEXPIRE', KEYS[5], ARGV[2])
