/* The options that every kind of kernel takes. */
#ifndef KL_LANG_SETTINGS_H
#define KL_LANG_SETTINGS_H

#include "lang/unit.h"

/* Fills the unit's name, defines, compiler options and include folders, leaving room for one more
 * folder. */
kiln_status kl_settings_read(kl_unit *unit, const char *default_name,
                             const kiln_kernel_options *options);

#endif
