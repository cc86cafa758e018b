/* A query over a table of columns:
 *
 *     SELECT customer, SUM(price * quantity) AS amount FROM orders
 *     WHERE region = 3 AND quantity >= 5
 *     GROUP BY customer ORDER BY amount DESC LIMIT 10
 *
 * The filter gives the numbers of the rows that pass. The grouping reads the columns through those,
 * so no column is copied. */
#include <kiln.h>
#include <stdio.h>

#include "check.h"

enum { ROWS = 200000, CUSTOMERS = 1009, REGION = 3, FEWEST = 5, LIMIT = 10 };
static int customers[ROWS], regions[ROWS], quantities[ROWS], prices[ROWS];

static void make_up_orders(void) {
    for (int64_t row = 0; row < ROWS; row++) {
        customers[row] = (int)(row * 613 % CUSTOMERS);
        regions[row] = (int)(row * 31 % 8);
        quantities[row] = (int)(1 + row * 7 % 19);
        prices[row] = (int)(100 + row * row % 9973);
    }
}

/* Finds the best customer that is left, again and again. Of equal ones, the first wins. */
static void compare_with_plain_c(const int64_t *ids, const int64_t *amounts) {
    static int64_t totals[CUSTOMERS];
    for (int row = 0; row < ROWS; row++)
        if (regions[row] == REGION && quantities[row] >= FEWEST)
            totals[customers[row]] += (int64_t)prices[row] * quantities[row];
    for (int rank = 0; rank < LIMIT; rank++) {
        int best = 0;
        for (int customer = 0; customer < CUSTOMERS; customer++)
            best = totals[customer] > totals[best] ? customer : best;
        expect_near("a customer", (double)ids[rank], best, 0);
        expect_near("an amount", (double)amounts[rank], (double)totals[best], 0);
        totals[best] = -1;
    }
}

static kiln_array *upload_column(kiln_queue *queue, const int *values) {
    kiln_array *column;
    check(kiln_array_from_host(queue, KILN_INT32, KILN_SHAPE(ROWS), values, &column));
    return column;
}

int main(void) {
    make_up_orders();
    kiln_queue *queue;
    check(kiln_queue_open(NULL, NULL, &queue));
    kiln_array *customer = upload_column(queue, customers), *region = upload_column(queue, regions);
    kiln_array *quantity = upload_column(queue, quantities), *price = upload_column(queue, prices);

    kiln_kernel *filter, *group_by, *order_by;
    check(kiln_select("const int *region, const int *quantity, int wanted, int fewest",
                      "region[i] == wanted && quantity[i] >= fewest", NULL, &filter));
    check(kiln_reduction("int64 row, const int *customer, const int *price, const int *quantity",
                         "int64", "int64(price[row]) * quantity[row]", "a + b", "0",
                         KILN_OPTIONS(.key = "customer[row]"), &group_by));
    check(
        kiln_sort("const int64 *total", "int64", "total[i]",
                  KILN_OPTIONS(.flags = KILN_SORT_DESCENDING, .outputs = "int64 &id, int64 &amount",
                               .post = "id = j; amount = a"),
                  &order_by));

    kiln_array *rows, *total, *id, *amount;
    int64_t count;
    check(KILN_RUN(queue, filter, region, quantity, REGION, FEWEST, KILN_NEW(&rows),
                   KILN_HOST(&count)));
    check(KILN_CALL(queue, group_by, KILN_WITH(KILN_BINS(CUSTOMERS)), rows, customer, price,
                    quantity, KILN_NEW(&total)));
    check(KILN_CALL(queue, order_by, KILN_WITH(KILN_LIMIT(LIMIT)), total, KILN_NEW(&id),
                    KILN_NEW(&amount)));

    int64_t ids[LIMIT], amounts[LIMIT];
    check(kiln_array_download(id, ids, sizeof ids));
    check(kiln_array_download(amount, amounts, sizeof amounts));
    compare_with_plain_c(ids, amounts);
    printf("the best %d customers, from %lld orders:\n", LIMIT, (long long)count);
    for (int rank = 0; rank < LIMIT; rank++)
        printf("%8lld %8lld\n", (long long)ids[rank], (long long)amounts[rank]);

    kiln_array_free(customer);
    kiln_array_free(region);
    kiln_array_free(quantity);
    kiln_array_free(price);
    kiln_array_free(rows);
    kiln_array_free(total);
    kiln_array_free(id);
    kiln_array_free(amount);
    kiln_kernel_free(filter);
    kiln_kernel_free(group_by);
    kiln_kernel_free(order_by);
    kiln_queue_close(queue);
    return 0;
}
