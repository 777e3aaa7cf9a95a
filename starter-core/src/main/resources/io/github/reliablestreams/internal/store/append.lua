-- Appends a batch of entries, once, however often it is sent. It follows runs.lua, which has the other keys and arguments.
-- KEYS 5: the producer's receipt
-- ARGV 1 and 2: the batch's number in 16 digits, the receipt's time to live
-- Returns the receipt, which is the batch's number and a word for each entry, or nil if the stream has been partitioned.
local receipt, partitioned = unpack(call('MGET', KEYS[5], KEYS[6]))
if receipt and receipt >= ARGV[1] then
  -- WAIT vouches only for what precedes its own connection's last write.
  call('PEXPIRE', KEYS[5], ARGV[2])
  return receipt
end
if partitioned then return false end

local words = {}
appendRuns(words)
words[0] = ARGV[1]
receipt = table.concat(words, ' ', 0)
call('SET', KEYS[5], receipt, 'PX', ARGV[2])
return receipt
