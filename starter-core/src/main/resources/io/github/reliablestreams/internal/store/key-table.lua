-- A table of completed idempotency keys. KeyTable is its other half, and StoredKey chooses each key's bucket.
-- Redis stores a small hash with almost no overhead for each field, so keys share such hashes, the buckets. Level n has
-- 2^n buckets. New keys go to the one level that suits the traffic. Earlier levels are searched until they expire, so
-- no key ever has to move. Times are the server's seconds, and packed numbers are big-endian.
--   The index is a string of numbers: when counting began, how many keys were added since, and then each level with the
--     time at which its last key expires. New keys go to the first of those levels.
--   A bucket maps each digest to the key's expiry in four bytes, which a sender's packed id follows.
-- KEYS, last: each digest's bucket in the first level, the same for each further level, and then the table's index
-- ARGV, last: the server's time and the keys' time to live in seconds, followed by the levels, with spaces between them;
--             then all digests as one argument. Both are empty if there are no digests.
-- If the table has other levels than the caller thinks, the script does nothing, and returns 'levels' and the right ones.
local DIGEST_SIZE, LAST_SECOND = 14, 2 ^ 32 - 1
local MOST_LEVELS, FIRST_LEVEL, LAST_RESORT, HIGHEST_LEVEL = 4, 13, 18, 24

-- Keys in a bucket. Fewer waste memory, and more are slow to search.
local FEWEST, AT_LEAST_AFTER_A_CHANGE, MOST = 16, 20, 48

local KEYS, redisCall, sub = KEYS, redis.call, string.sub
local allDigests = table.remove(ARGV)
local request = table.remove(ARGV)
local keyCount, digests, levels, endOfLevel = #allDigests / DIGEST_SIZE, {}, {}, {}
local time, ttl, expiry, packedExpiry, countedSince, counted, beforeBuckets, lastBucket

local function numbersIn(text)
  local numbers = {}
  for digits in text:gmatch('%d+') do numbers[#numbers + 1] = tonumber(digits) end
  return numbers
end

if request ~= '' then
  local asked = numbersIn(request)
  time, ttl = asked[1], asked[2]
  -- A new table begins at the level that the caller has named.
  local index = numbersIn(call('GET', KEYS[#KEYS]) or time .. ' 0 ' .. asked[3] .. ' 0')
  countedSince, counted = index[1], index[2]
  for i = 3, #index, 2 do
    if i == 3 or index[i + 1] > time then levels[#levels + 1], endOfLevel[index[i]] = index[i], index[i + 1] end
  end
  if table.concat(levels, ' ') ~= table.concat(asked, ' ', 3) then return 'levels ' .. table.concat(levels, ' ') end

  for i = 1, keyCount do digests[i] = sub(allDigests, (i - 1) * DIGEST_SIZE + 1, i * DIGEST_SIZE) end
  lastBucket = #KEYS - 1
  beforeBuckets = lastBucket - #levels * keyCount
  -- The time was rounded down.
  expiry = math.min(time + 1 + ttl, LAST_SECOND)
end

-- Packs an entry's id into eight bytes, and a ticket into nine. One that doesn't fit stays as it is, and is longer.
local function packId(id)
  local kind, millis, sequence = id:match('^(%D*)(%d+)%-(%d+)$')
  if millis + 0 >= 2 ^ 48 or sequence + 0 >= 2 ^ 16 then return id end
  return struct.pack(kind == '' and '>I6I2' or '>I6I3', millis + 0, sequence + 0)
end

local function unpackId(packed)
  if #packed == 8 then return string.format('%.0f-%d', struct.unpack('>I6I2', packed)) end
  if #packed == 9 then return string.format('delayed:%.0f-%06d', struct.unpack('>I6I3', packed)) end
  return packed
end

local function hasExpired(record)
  return struct.unpack('>I4', record) <= time
end

-- Takes a key's position among the digests. Returns the id that it was added with, '' if it has none, or else false.
local function findKey(key)
  running = 'HGET'
  for bucket = beforeBuckets + key, lastBucket, keyCount do
    local record = redisCall('HGET', KEYS[bucket], digests[key])
    if record and not hasExpired(record) then return unpackId(record:sub(5)) end
  end
  return false
end

-- Returns the level for the keys to come. After a whole time to live, that is the level that the traffic needs. If the
-- buckets fill up sooner, a burst has begun whose size is unknown, and the table grows eightfold, or to the first level.
local function suitableLevel(level)
  local age, load = math.max(time - countedSince, 1), counted / 2 ^ level
  local suitable = level
  if age >= ttl then
    load = load * ttl / age
    if load < FEWEST or load > MOST then
      suitable = math.max(level + math.floor(math.log(load / AT_LEAST_AFTER_A_CHANGE) / math.log(2)), 0)
    end
  elseif load > MOST then
    suitable = math.max(level + 3, FIRST_LEVEL)
  end

  -- The last free level has to take all that comes, until an earlier one has expired.
  if not endOfLevel[suitable] and #levels >= MOST_LEVELS - 1 then
    suitable = suitable > level and #levels < MOST_LEVELS and math.max(suitable, LAST_RESORT) or level
  end
  suitable = math.min(suitable, HIGHEST_LEVEL)
  if suitable ~= level or age >= ttl then countedSince, counted = time, 0 end
  return suitable
end

local function updateIndex()
  counted, endOfLevel[levels[1]] = counted + keyCount, math.max(endOfLevel[levels[1]], expiry)
  local suitable, lastEnd = suitableLevel(levels[1]), 0
  local index = {countedSince, counted, suitable, endOfLevel[suitable] or 0}
  for _, level in ipairs(levels) do
    if level ~= suitable then index[#index + 1] = level .. ' ' .. endOfLevel[level] end
    lastEnd = math.max(lastEnd, endOfLevel[level])
  end
  call('SET', KEYS[#KEYS], table.concat(index, ' '), 'EX', lastEnd - time)
end

local function removeExpired(bucket)
  local fields, expired = call('HGETALL', bucket), {}
  for i = 1, #fields, 2 do
    if fields[i] ~= '' and hasExpired(fields[i + 1]) and #expired < 1000 then expired[#expired + 1] = fields[i] end
  end
  if expired[1] then call('HDEL', bucket, unpack(expired)) end
end

-- A bucket's field '', which is its first and so the quickest to find, says until when the bucket is kept. That is a
-- quarter longer than needed, so that only a few keys in each time to live have to extend it and remove what has expired.
local function addKey(key, id)
  if not packedExpiry then
    updateIndex()
    packedExpiry = struct.pack('>I4', expiry)
  end
  local bucket = KEYS[beforeBuckets + key]
  local keptUntil = redisCall('HGET', bucket, '')
  local record = id and packedExpiry .. packId(id) or packedExpiry
  running = 'HSET'
  if keptUntil and keptUntil + 0 >= expiry then return redisCall('HSET', bucket, digests[key], record) end

  local seconds = math.floor((expiry - time) * 1.25)
  call('HSET', bucket, '', time + seconds, digests[key], record)
  call('PEXPIRE', bucket, seconds * 1000)
  if keptUntil then removeExpired(bucket) end
end

