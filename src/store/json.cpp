#include "store/json.hpp"

#include <nlohmann/json.hpp>

#include "ddsweep/hdf5/file.hpp"

namespace ddsweep {

using Json = nlohmann::ordered_json;

// The library finds these by their names.

void to_json(Json& json, const Name& name) { json = *name; }
void from_json(const Json& json, Name& name) { name = Name(json.get<std::string>()); }

// JSON has no infinity, and the library writes it as null.
void to_json(Json& json, const Value& value) {
  json = value.is_word() ? Json(value.word()) : Json(value.number());
}
void from_json(const Json& json, Value& value) {
  value = json.is_string() ? Value(json.get<Name>())
                           : Value(json.is_null() ? kInfinity : json.get<double>());
}

namespace {

constexpr std::array<std::string_view, 7> kTypeNames{"real", "whole", "word", "flag",
                                                     "text", "path",  "sizes"};
constexpr std::array<std::string_view, 3> kRoleNames{"axis", "fixed", "measure"};

Json condition_json(const Condition& one) {
  return {{"key", one.key}, {"values", one.values}, {"excludes", one.excludes}};
}

Condition read_condition(const Json& json) {
  return {json.at("key").get<Name>(), json.at("values"), json.at("excludes")};
}

Json parameter_json(const Parameter& parameter) {
  Json conditions = Json::array();
  for (const Condition& one : parameter.used_if) conditions.push_back(condition_json(one));
  Json json{{"key", parameter.key},
            {"meaning", parameter.meaning},
            {"type", kTypeNames.at(static_cast<std::size_t>(parameter.type))},
            {"default", parameter.fallback},
            {"least", parameter.least},
            {"most", parameter.most},
            {"words", parameter.words},
            {"role", kRoleNames.at(static_cast<std::size_t>(parameter.role))},
            {"used_if", conditions},
            {"infinity", parameter.infinity},
            {"column", parameter.column},
            {"label", parameter.label},
            {"marker", parameter.marker},
            {"identifies", parameter.identifies}};
  if (parameter.must_be_used) json["must_be_used"] = true;
  if (const auto& other = parameter.fallback_if) {
    json["default_if"] = {{"condition", condition_json(other->first)}, {"default", other->second}};
  }
  return json;
}

Parameter read_parameter(const Json& json) {
  const auto place_in = [&](const auto& names, const char* field) {
    return std::ranges::find(names, json.at(field).get<std::string>()) - names.begin();
  };
  std::vector<Condition> conditions;
  for (const Json& one : json.at("used_if")) conditions.push_back(read_condition(one));
  std::optional<std::pair<Condition, std::string>> fallback_if;
  if (const auto other = json.find("default_if"); other != json.end()) {
    fallback_if.emplace(read_condition(other->at("condition")), other->at("default"));
  }
  return {json.at("key").get<Name>(),
          json.at("meaning"),
          static_cast<Parameter::Type>(place_in(kTypeNames, "type")),
          json.at("default"),
          json.at("least"),
          json.at("most"),
          json.at("words"),
          static_cast<Parameter::Role>(place_in(kRoleNames, "role")),
          conditions,
          json.at("infinity"),
          json.at("column"),
          json.at("label"),
          json.at("marker"),
          false,
          json.value("identifies", false),
          fallback_if,
          json.value("must_be_used", false)};
}

template <typename Read>
auto parsing(const std::string& text, const Read& read) {
  try {
    return read(Json::parse(text));
  } catch (const Json::exception& error) {
    throw hdf5::Error(error.what());
  }
}

}  // namespace

std::string schema_json(const Header& header) {
  Json json{{"kind", header.job.schema->kind},
            {"open", header.job.schema->is_open},
            {"values", Json::object()},
            {"ladders", Json::array()}};
  for (const Parameter& parameter : header.job.schema->parameters) {
    json["parameters"].push_back(parameter_json(parameter));
  }
  for (const auto& [key, values] : header.values) json["values"][*key] = values;
  for (const auto& [setting, widths] : header.ladders) {
    json["ladders"].push_back({{"setting", setting.setting_entries()}, {"widths", widths}});
  }
  return json.dump();
}

void read_schema_json(const std::string& text, const Settings& job, Header& header) {
  parsing(text, [&](const Json& json) {
    Schema schema{json.at("kind"), {}, json.value("open", false)};
    for (const Json& one : json.at("parameters")) schema.parameters.push_back(read_parameter(one));
    header.job = make_job({&schema, 1}, job);
    for (const auto& entry : json.at("values").items()) {
      entry.value().get_to(header.values[Name(entry.key())]);
    }
    for (const Json& ladder : json.at("ladders")) {
      ladder.at("widths").get_to(header.ladders[Cell(ladder.at("setting").get<Cell::Entries>())]);
    }
  });
}

std::string provenance_json(std::span<const Interned<Provenance>> all) {
  Json json = Json::array();
  for (const Interned<Provenance>& one : all) {
    json.push_back({{"version", one->version}, {"measures", Json::object()}});
    for (const auto& [key, count] : one->measures) json.back()["measures"][*key] = count;
  }
  return json.dump();
}

std::vector<Interned<Provenance>> read_provenance_json(const std::string& text) {
  return parsing(text, [](const Json& json) {
    std::vector<Interned<Provenance>> all;
    for (const Json& one : json) {
      Provenance provenance{one.at("version")};
      for (const auto& entry : one.at("measures").items()) {
        provenance.measures[Name(entry.key())] = entry.value();
      }
      all.emplace_back(std::move(provenance));
    }
    return all;
  });
}

}  // namespace ddsweep
