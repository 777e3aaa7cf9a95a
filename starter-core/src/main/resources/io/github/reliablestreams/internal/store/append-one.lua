-- The usual case of append.lua, with less work: the first try at one entry that has no deduplication key.
-- KEYS: stream, the producer's receipt, the partition count
-- ARGV: the batch's number, the receipt's time to live, the length at which to refuse, XADD's arguments after the key
-- Returns the receipt. After nil, or an error other than PARTIAL, it has appended nothing, and append.lua takes over.
if redis.call('XLEN', KEYS[1]) >= ARGV[3] + 0 or redis.call('EXISTS', KEYS[3]) == 1 then return false end

local id = redis.call('XADD', KEYS[1], unpack(ARGV, 4))
local receipt = ARGV[1] .. ' ' .. id
local earlier = redis.pcall('SET', KEYS[2], receipt, 'PX', ARGV[2], 'GET')
if type(earlier) == 'table' then return redis.error_reply('PARTIAL ' .. earlier.err .. ' (in SET)') end
if not earlier or earlier < ARGV[1] then return receipt end

-- This call was held up on its way, and its resend came first. That is rare, so it is undone and not looked for.
redis.call('XDEL', KEYS[1], id)
redis.call('SET', KEYS[2], earlier, 'PX', ARGV[2])
return false
