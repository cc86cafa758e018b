/* A query over a table of columns:
 *
 *     SELECT id, price * quantity AS amount FROM orders
 *     WHERE region = 3 AND quantity >= 5 ORDER BY amount DESC LIMIT 10
 *
 * The filter gives the numbers of the rows that pass. The sort reads the columns through those, so
 * no column is copied. */
#include <kiln.h>
#include <stdio.h>

#include "check.h"

enum { ROWS = 200000, REGION = 3, FEWEST = 5, LIMIT = 10 };
static int regions[ROWS], quantities[ROWS], prices[ROWS];

static void make_up_orders(void) {
    for (int64_t row = 0; row < ROWS; row++) {
        regions[row] = (int)(row * 31 % 8);
        quantities[row] = (int)(1 + row * 7 % 19);
        prices[row] = (int)(100 + row * row % 9973);
    }
}

/* Finds the best row that is left, again and again. Of equal ones, the first wins. */
static void compare_with_plain_c(const int64_t *ids, const int *amounts) {
    static bool taken[ROWS];
    for (int rank = 0; rank < LIMIT; rank++) {
        int best = 0, most = 0;
        for (int row = 0; row < ROWS; row++)
            if (!taken[row] && regions[row] == REGION && quantities[row] >= FEWEST &&
                prices[row] * quantities[row] > most) {
                best = row;
                most = prices[row] * quantities[row];
            }
        taken[best] = true;
        expect_near("an id", (double)ids[rank], best, 0);
        expect_near("an amount", amounts[rank], most, 0);
    }
}

int main(void) {
    make_up_orders();
    kiln_queue *queue;
    kiln_array *region, *quantity, *price;
    check(kiln_queue_open(NULL, NULL, &queue));
    check(kiln_array_from_host(queue, KILN_INT32, KILN_SHAPE(ROWS), regions, &region));
    check(kiln_array_from_host(queue, KILN_INT32, KILN_SHAPE(ROWS), quantities, &quantity));
    check(kiln_array_from_host(queue, KILN_INT32, KILN_SHAPE(ROWS), prices, &price));

    kiln_kernel *filter, *order_by;
    check(kiln_select("const int *region, const int *quantity, int wanted, int fewest",
                      "region[i] == wanted && quantity[i] >= fewest", NULL, &filter));
    check(kiln_sort("int64 row, const int *price, const int *quantity", "int",
                    "price[row] * quantity[row]",
                    KILN_OPTIONS(.flags = KILN_SORT_DESCENDING, .outputs = "int64 &id, int &amount",
                                 .post = "id = row; amount = a"),
                    &order_by));

    kiln_array *rows, *id, *amount;
    int64_t count;
    check(KILN_RUN(queue, filter, region, quantity, REGION, FEWEST, KILN_NEW(&rows),
                   KILN_HOST(&count)));
    check(KILN_CALL(queue, order_by, KILN_WITH(KILN_LIMIT(LIMIT)), rows, price, quantity,
                    KILN_NEW(&id), KILN_NEW(&amount)));

    int64_t ids[LIMIT];
    int amounts[LIMIT];
    check(kiln_array_download(id, ids, sizeof ids));
    check(kiln_array_download(amount, amounts, sizeof amounts));
    compare_with_plain_c(ids, amounts);
    printf("the largest %d of %lld orders:\n", LIMIT, (long long)count);
    for (int rank = 0; rank < LIMIT; rank++)
        printf("%8lld %8d\n", (long long)ids[rank], amounts[rank]);

    kiln_array_free(region);
    kiln_array_free(quantity);
    kiln_array_free(price);
    kiln_array_free(rows);
    kiln_array_free(id);
    kiln_array_free(amount);
    kiln_kernel_free(filter);
    kiln_kernel_free(order_by);
    kiln_queue_close(queue);
    return 0;
}
