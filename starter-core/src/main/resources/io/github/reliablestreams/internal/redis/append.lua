-- Appends a batch of entries, once, however often it is sent.
-- KEYS: stream, the producer's receipt, then the deduplication keys of the entries that have one
-- ARGV: the batch's number in 16 digits, the receipt's time to live, the deduplication window,
--       the length at which to refuse entries, then runs of like entries.
--       Arguments cost as much as appends, so what a run's entries have in common is sent once. A run is:
--         how many entries (negative if they have deduplication keys), how many arguments XADD takes after the key,
--         those arguments for the first entry and, if there are more entries,
--         how many of them vary, their positions, and then those of each further entry.
-- Returns the receipt, which is words: the batch's number, then for each entry its id,
--       '=' and the first id if it is a repeat, or '!' if the stream is full.
local ARGV, stream, receiptKey, redisCall = ARGV, KEYS[1], KEYS[2], redis.call

local receipt = call('GET', receiptKey)
if receipt and receipt >= ARGV[1] then
  -- WAIT vouches only for what precedes its own connection's last write.
  call('PEXPIRE', receiptKey, ARGV[2])
  return receipt
end

local words, count, room, at, keyAt = {ARGV[1]}, 1, ARGV[4] - call('XLEN', stream), 5, 2
while ARGV[at] do
  local entries, size, varying = tonumber(ARGV[at]), tonumber(ARGV[at + 1]), {}
  local arguments = {unpack(ARGV, at + 2, at + 1 + size)}
  at = at + 2 + size

  for entry = 1, math.abs(entries) do
    if entry == 2 then
      for i = 1, tonumber(ARGV[at]) do varying[i] = tonumber(ARGV[at + i]) end
      at = at + 1 + #varying
    end
    for i = 1, #varying do arguments[varying[i]], at = ARGV[at], at + 1 end

    local key, word
    if entries < 0 then
      keyAt = keyAt + 1
      key = KEYS[keyAt]
      word = call('GET', key)
    end
    if word then
      word = '=' .. word
    elseif room <= 0 then
      word = '!'
    else
      running = 'XADD'
      word = redisCall('XADD', stream, unpack(arguments))
      wrote, room = true, room - 1
      if key then call('SET', key, word, 'PX', ARGV[3]) end
    end
    count = count + 1
    words[count] = word
  end
end

receipt = table.concat(words, ' ')
call('SET', receiptKey, receipt, 'PX', ARGV[2])
return receipt
