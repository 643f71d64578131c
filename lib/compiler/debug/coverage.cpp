// Source-based coverage finds a function's counters by its name, and their places in the source in a record
// that holds the hash of that name. A copy of a host function keeps the name, so its counts add to the
// host's.
#include "compiler/debug/coverage.hpp"

#include "compiler/debug/steps.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MD5.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace sheaf::compiler::debug {

using namespace llvm;

namespace {

// A record is the hash of the name, the size of the regions, the hash of the function's structure, the hash
// of the list of files, and the regions.
constexpr unsigned name_field = 0, structure_field = 2, regions_field = 4;

std::string record_name(StringRef function) { return "__covrec_" + utohexstr(MD5Hash(function)) + "u"; }

bool have_same_regions(const GlobalVariable& one, const GlobalVariable& other) {
  return all_of(std::array{structure_field, regions_field}, [&](unsigned field) {
    return one.getInitializer()->getAggregateElement(field) ==
           other.getInitializer()->getAggregateElement(field);
  });
}

void add_like(const GlobalVariable& original, Constant* value, const Twine& name, Module& host) {
  auto* copy = new GlobalVariable(host, value->getType(), true, original.getLinkage(), value, name);
  copy->copyAttributesFrom(&original);
  if (original.hasComdat()) copy->setComdat(host.getOrInsertComdat(copy->getName()));
  appendToUsed(host, copy);
}

SmallSetVector<Constant*, 8> counted_names(Module& module) {
  SmallSetVector<Constant*, 8> names;
  for (GlobalVariable& variable : module.globals())
    if (variable.getName().starts_with("__profn_") && variable.hasInitializer())
      names.insert(variable.getInitializer());
  return names;
}

// Clang's list of the functions that it did not emit.
void add_unused_names(Module& host, ArrayRef<Constant*> names) {
  constexpr StringLiteral list_name = "__llvm_coverage_names";
  if (names.empty()) return;
  SmallVector<Constant*> variables;
  if (GlobalVariable* list = host.getNamedGlobal(list_name)) {
    for (Value* variable : list->getInitializer()->operand_values())
      variables.push_back(cast<Constant>(variable));
    list->eraseFromParent();
  }
  for (Constant* name : names) variables.push_back(add_constant(host, name));
  add_constant(host,
               ConstantArray::get(ArrayType::get(variables.front()->getType(), variables.size()), variables))
      ->setName(list_name);
  for (Constant* variable : variables) variable->removeDeadConstantUsers();
}

} // namespace

void keep_coverage_names(Module& host, function_ref<void()> remove) {
  if (!host.getNamedGlobal("__llvm_coverage_mapping")) return remove();
  auto names = counted_names(host);
  // Nothing refers to the list.
  if (GlobalVariable* list = host.getNamedGlobal("__llvm_coverage_names")) {
    for (Value* name : list->getInitializer()->operand_values())
      names.insert(cast<GlobalVariable>(name)->getInitializer());
    list->eraseFromParent();
  }
  remove();
  names.set_subtract(counted_names(host));
  add_unused_names(host, names.getArrayRef());
}

void carry_coverage(Module& module, const Module& source, Module& host) {
  const GlobalVariable* files = source.getNamedGlobal("__llvm_coverage_mapping");
  if (&source == &host || !files) return;
  SmallVector<Constant*> added;
  for (GlobalVariable* counted : to_vector(make_pointer_range(module.globals()))) {
    if (!counted->getName().starts_with("__profn_")) continue;
    const StringRef name = cast<ConstantDataArray>(counted->getInitializer())->getAsString();
    const GlobalVariable* record = source.getNamedGlobal(record_name(name));
    const GlobalVariable* hosts = host.getNamedGlobal(record_name(name));
    if (!record || (hosts && have_same_regions(*record, *hosts))) continue;

    const std::string own_name = (name + ".device").str();
    GlobalVariable* renamed =
        add_constant(module, ConstantDataArray::getString(host.getContext(), own_name, false));
    renamed->takeName(counted);
    counted->replaceAllUsesWith(renamed);
    counted->eraseFromParent();
    if (host.getNamedGlobal(record_name(own_name))) continue;
    SmallVector<Constant*> fields;
    for (const Use& field : record->getInitializer()->operands()) fields.push_back(cast<Constant>(field));
    fields[name_field] = ConstantInt::get(fields[name_field]->getType(), MD5Hash(own_name));
    add_like(*record, ConstantStruct::get(cast<StructType>(record->getValueType()), fields),
             record_name(own_name), host);
    added.push_back(renamed->getInitializer());
  }
  if (!added.empty())
    add_like(*files, const_cast<Constant*>(files->getInitializer()), "sheaf.coverage_files", host);
  // Not every copy will turn out to be called.
  add_unused_names(host, added);
}

} // namespace sheaf::compiler::debug
