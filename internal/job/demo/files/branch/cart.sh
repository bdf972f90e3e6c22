# Prices are in cents.

# total PRICE COUNT
total() {
  echo $(($1 * $2))
}

# discounted PRICE PERCENT
discounted() {
  echo $(($1 - $1 * $2))
}
