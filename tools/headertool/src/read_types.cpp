#include "read_types.h"

#include "field_type.h"
#include "options.h"

#include <algorithm>
#include <utility>

namespace orrery::headertool {
namespace {

/// Gathers the fields of one struct and of its bases.
class StructReader {
public:
    StructReader(ReflectedType& type, const KnownTypes& known, const Probe& probe, Problems& problems)
        : type_(type), known_(known), probe_(probe), problems_(problems) {}

    /// Adds the identities of the struct and its bases to `visited`.
    void read(CXCursor declaration, std::set<std::string>& visited) {
        read_struct(clang_getCursorType(declaration), true, visited);
        suggest_ids();
    }

private:
    struct Member {
        Place place;
        bool is_field;
    };

    struct Unnumbered {
        CXCursor member;
        bool annotated;
    };

    void read_struct(CXType owner, bool reachable, std::set<std::string>& visited) {
        const CXCursor declaration = clang_getTypeDeclaration(owner);
        visited.insert(identity_of(declaration));
        const std::vector<CXCursor> bases = bases_of(owner);
        for (const CXCursor base : bases) {
            const bool is_plain = is_public(base) && !clang_isVirtualBase(base);
            read_struct(clang_getCanonicalType(clang_getCursorType(base)), reachable && is_plain, visited);
        }

        std::vector<CXCursor> members = members_of(owner);
        std::erase_if(members, [](CXCursor it) { return clang_Cursor_isBitField(it) && name_of(it).empty(); });
        const std::size_t inherited = type_.fields.size();
        for (const CXCursor member : members) read_member(member, reachable);
        for (std::size_t index = inherited + 1; index < type_.fields.size(); ++index) {
            type_.fields[index].follows = type_.fields[index - 1].name;
        }
        type_.shapes.push_back({spelling_of(declaration), bases.size() + members.size(),
                                static_cast<std::size_t>(clang_Type_getSizeOf(owner))});
    }

    void read_member(CXCursor member, bool reachable) {
        const std::string name = name_of(member);
        const Place place = place_of(member);
        if (clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(clang_getCursorType(member)))) {
            return problems_.add(place,
                                 "an anonymous struct or union cannot be in a reflected struct; name the member");
        }
        const std::vector<Annotation> annotations = annotations_of(member);
        const bool is_field = std::ranges::count(annotations, Macro::Field, &Annotation::macro) != 0;
        check_hiding(name, place, is_field);
        if (annotations.empty()) return without_id_.push_back({member, false});
        if (annotations.size() > 1) return problems_.add(place, name + " has more than one annotation");
        if (!is_field) return;

        const Annotation& annotation = annotations.front();
        if (std::exchange(last_annotation_, annotation.use) == annotation.use && !type_.fields.empty() &&
            type_.fields.back().name != name) {
            return problems_.add(place, "one ORRERY_FIELD stands before both " + type_.fields.back().name + " and " +
                                            name + "; declare each on its own, with its own id");
        }
        if (annotation.options.empty() || !annotation.options.front().name.empty())
            without_id_.push_back({member, true});
        ReflectedField field{name, place, read_field_options(annotation, probe_, problems_)};
        if (const Result<FieldType> type = type_of(member, reachable)) {
            field.type = *type;
            if ((field.options.min || field.options.max) && !type->holds_numbers) {
                problems_.add(place, name + " has a range, but holds no numbers");
            }
        } else {
            problems_.add(place, name + " (" + name_of(clang_getCursorType(member)) +
                                     ") cannot be a field: " + type.error().message);
        }
        check_id(field);
        type_.fields.push_back(std::move(field));
    }

    Result<FieldType> type_of(CXCursor member, bool reachable) const {
        if (!is_public(member)) return Error{"it is not public"};
        if (!reachable) return Error{type_.options.name + " has it from a base that is virtual or not public"};
        if (clang_Cursor_isBitField(member)) return Error{"a bit-field has no address; use a bool or an integer"};
        return read_field_type(clang_getCursorType(member), known_);
    }

    /// Generated code goes by name, and would reach the wrong member.
    void check_hiding(const std::string& name, const Place& place, bool is_field) {
        const auto [other, is_new] = members_.try_emplace(name, Member{place, is_field});
        if (is_new || (!is_field && !other->second.is_field)) return;
        problems_.add(place, type_.options.name + " has two members named " + name + "; rename one",
                      {{other->second.place, "the other is here"}});
    }

    void check_id(const ReflectedField& field) const {
        const auto id_of = [](const ReflectedField& other) { return other.options.id; };
        const auto other = std::ranges::find(type_.fields, field.options.id, id_of);
        if (field.options.id == 0 || other == type_.fields.end()) return;
        problems_.add(field.place,
                      field.name + " has the id " + std::to_string(field.options.id) + ", and so has " + other->name +
                          "; each field of " + type_.options.name + " needs its own",
                      {{other->place, other->name + " is here"}});
    }

    /// Gaps are not offered: they are likely the ids of removed fields, which old files still hold.
    void suggest_ids() const {
        std::uint32_t id = 0;
        for (const ReflectedField& field : type_.fields) id = std::max(id, field.options.id);
        for (const auto& [member, annotated] : without_id_) {
            std::string message = name_of(member) + (annotated ? " has no id" : " has no annotation");
            message += "; write ORRERY_FIELD(" + std::to_string(++id) + ") to save it with " + type_.options.name;
            problems_.add(place_of(member), message + ", or ORRERY_SKIP to leave it out");
        }
    }

    ReflectedType& type_;
    const KnownTypes& known_;
    const Probe& probe_;
    Problems& problems_;
    std::map<std::string, Member> members_;
    std::vector<Unnumbered> without_id_;
    unsigned last_annotation_ = 0;
};

std::vector<ReflectedEnumerator> read_enumerators(CXCursor declaration) {
    std::vector<ReflectedEnumerator> enumerators;
    std::set<long long> values;
    for (const CXCursor child : children_of(declaration)) {
        if (child.kind != CXCursor_EnumConstantDecl) continue;
        enumerators.push_back({name_of(child), !values.insert(clang_getEnumConstantDeclValue(child)).second});
    }
    return enumerators;
}

KnownTypes find_known_types(std::span<const Annotation> annotations) {
    KnownTypes known;
    for (const Annotation& annotation : annotations) {
        if (annotation.macro == Macro::Reflect) known.reflected.insert(identity_of(annotation.target));
        if (annotation.macro == Macro::HandRegistered) {
            const CXType type = clang_getCanonicalType(clang_getTypedefDeclUnderlyingType(annotation.target));
            known.hand_registered.insert(identity_of(clang_getTypeDeclaration(type)));
        }
    }
    return known;
}

bool is_in(const Annotation& annotation, std::span<const CXFile> files) {
    return std::ranges::any_of(files, [&](CXFile file) { return clang_File_isEqual(file, annotation.file) != 0; });
}

void check_construction(const Annotation& annotation, const Probe& probe, Problems& problems) {
    const std::string name = name_of(annotation.target);
    if (!probe.default_constructible(annotation)) {
        problems.add(annotation.place, name + " needs a public default constructor, which loading starts from");
    } else if (!probe.nothrow_movable(annotation)) {
        problems.add(annotation.place, name + " needs a move constructor that is noexcept, as every component does");
    }
}

} // namespace

std::vector<ReflectedType> read_types(std::span<const Annotation> annotations, std::span<const CXFile> listed,
                                      const Probe& probe, Problems& problems) {
    const KnownTypes known = find_known_types(annotations);
    std::vector<ReflectedType> types;
    std::set<std::string> visited;
    for (const Annotation& annotation : annotations) {
        if (annotation.macro != Macro::Reflect) continue;
        ReflectedType& type = types.emplace_back(ReflectedType{
            .spelling = spelling_of(annotation.target),
            .place = annotation.place,
            .is_enum = annotation.target.kind == CXCursor_EnumDecl,
            .listed = is_in(annotation, listed),
            .options = read_type_options(annotation, probe, problems),
        });
        if (type.is_enum) {
            type.enumerators = read_enumerators(annotation.target);
        } else {
            check_construction(annotation, probe, problems);
            StructReader(type, known, probe, problems).read(annotation.target, visited);
        }
    }

    // A template is exempt: it cannot have ORRERY_REFLECT, and its instances may be bases in another target.
    for (const Annotation& annotation : annotations) {
        if (annotation.macro != Macro::Field || !is_in(annotation, listed)) continue;
        const CXCursor owner = clang_getCursorSemanticParent(annotation.target);
        if (!is_struct(owner) || !visited.insert(identity_of(owner)).second) continue;
        problems.add(place_of(owner), name_of(owner) + " has fields, but neither it nor a struct derived from it has "
                                                       "ORRERY_REFLECT(), so they would not be saved");
    }
    return types;
}

} // namespace orrery::headertool
