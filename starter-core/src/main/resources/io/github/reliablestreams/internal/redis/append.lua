-- Appends a batch of entries, once, however often it is sent.
-- KEYS: stream, the producer's receipt, then the deduplication keys of the entries that have one
-- ARGV: the batch's number, the receipt's time to live, the deduplication window,
--       'MAXLEN' to drop the oldest or 'REFUSE', the length at which to do so,
--       then for each entry: how many names and values follow (negative with a deduplication key), and those
-- Returns words: the batch's number, the stream's length, then for each entry its id,
--       '=' and the first id if it is a repeat, or '!' if the stream is full.
local stream, receiptKey = KEYS[1], KEYS[2]
local dropOldest, limit = ARGV[4] == 'MAXLEN', tonumber(ARGV[5])

local receipt = call('GET', receiptKey)
if receipt and tonumber(receipt:match('^%d+')) >= tonumber(ARGV[1]) then
  -- WAIT vouches only for what precedes its own connection's last write.
  call('PEXPIRE', receiptKey, ARGV[2])
  return receipt
end

local length = call('XLEN', stream)

local function append(first, last)
  local id
  if dropOldest then
    id = call('XADD', stream, 'MAXLEN', '~', ARGV[5], '*', unpack(ARGV, first, last))
  elseif length < limit then
    id = call('XADD', stream, '*', unpack(ARGV, first, last))
  else
    return '!'
  end
  wrote, length = true, length + 1
  return id
end

local function appendOnce(key, first, last)
  local id = call('GET', key)
  if id then return '=' .. id end
  id = append(first, last)
  if id ~= '!' then call('SET', key, id, 'PX', ARGV[3]) end
  return id
end

local words, count, at, keyAt = {ARGV[1], ''}, 2, 6, 3
while at <= #ARGV do
  local size = tonumber(ARGV[at])
  count = count + 1
  if size > 0 then
    words[count] = append(at + 1, at + size)
  else
    size = -size
    words[count] = appendOnce(KEYS[keyAt], at + 1, at + size)
    keyAt = keyAt + 1
  end
  at = at + size + 1
end

words[2] = length
receipt = table.concat(words, ' ')
call('SET', receiptKey, receipt, 'PX', ARGV[2])
return receipt
