-- Removes a delayed message by its ticket, unless its time has come. It follows delayed.lua, which has the keys.
-- ARGV: the ticket
-- Returns 1 if it did, else 0.
local ticket = ARGV[1]
local due = tonumber(call('ZSCORE', dueTimes, ticket))
local isInTransfer = due and due >= TO_TRANSFER and not call('HGET', scheduleIds, ticket)
if not due or isInTransfer or due % TO_TRANSFER <= now() then return 0 end

forgetScheduleId(ticket)
removeDelayed(ticket)
deleteEmptyKeys()
return 1
