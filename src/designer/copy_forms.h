#pragma once

#include "designer/setting_forms.h"
#include "factory/factory.h"

/// The forms of the activities that read and write datasets. What they show depends on the dataset's store and format.
namespace millrace::designer {

void add_copy_tabs(SettingForm& form, const Factory& factory);
void add_lookup_settings(SettingForm& form, const Factory& factory);
void add_delete_settings(SettingForm& form);

/// The changes, each `{"path", "value"}`, that give an activity's `source`, `sink` and `storeSettings` the types that
/// Data Factory wants for its datasets. One without a `value` removes what belonged to another kind of dataset.
Json changes_to_fit_datasets(const Json& activity, const Factory& factory);

}  // namespace millrace::designer
