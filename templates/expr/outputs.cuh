${Out} &out
