// Runs the real program on headers, with the flags that orrery_reflect wrote for a target of this build.

#include <orrery/platform/file.h>
#include <orrery/testing/files.h>

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>
#include <sstream>

namespace orrery {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

class HeaderTool : public ::testing::Test {
public:
    /// Returns the exit status.
    int run(const std::string& arguments) {
        folder.write("flags.txt", *read_file(HEADERTOOL_FLAGS, 1 << 20) + more_flags);
        const std::string command = "cd '" + folder.path().string() + "' && '" HEADERTOOL "' " + arguments + " 2>err";
        const int status = std::system(command.c_str()); // NOLINT(concurrency-mt-unsafe,bugprone-command-processor)
        errors = folder.read("err");
        return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    }

    int generate(const std::string& headers = "a.h") {
        return run("--function reflect --output out.cpp --flags flags.txt --stamp stamp " + headers);
    }

    /// The annotations are included on the first line, which `text` leaves empty.
    void write(const std::string& name, const std::string& text) const {
        folder.write(name, "#include <orrery/reflect/annotate.h>" + text + '\n');
    }

    /// Expects one error for each line that ends in `// ` and a part of the message, and no other.
    void expect_errors(const std::string& text) {
        write("a.h", text);
        EXPECT_EQ(generate(), 1);
        EXPECT_FALSE(exists(folder.path() / "out.cpp"));
        std::vector<::testing::Matcher<std::string>> expected;
        int number = 0;
        for (const std::string& line : lines_of(text)) {
            const std::string start = (folder.path() / "a.h").string() + ':' + std::to_string(++number) + ": error: ";
            if (const std::size_t comment = line.find("// "); comment != std::string::npos) {
                expected.push_back(AllOf(::testing::StartsWith(start), HasSubstr(line.substr(comment + 3))));
            }
        }
        std::vector<std::string> reported = lines_of(errors);
        std::erase_if(reported, [](const std::string& line) { return line.find(": note: ") != std::string::npos; });
        EXPECT_THAT(reported, ::testing::UnorderedElementsAreArray(expected)) << errors;
    }

    static std::vector<std::string> lines_of(const std::string& text) {
        std::vector<std::string> lines;
        std::istringstream stream(text);
        for (std::string line; std::getline(stream, line);) lines.push_back(line);
        return lines;
    }

    testing::TemporaryFolder folder;
    std::string more_flags;
    std::string errors;
};

TEST_F(HeaderTool, EveryCompilerErrorIsFatal) {
    expect_errors(R"(
        struct ORRERY_REFLECT() A {
            ORRERY_FIELD(1) Unknown value; // unknown type name 'Unknown'
        };
        inline int unrelated() { return nothing; } // undeclared identifier 'nothing'
        #include "missing.h" // 'missing.h' file not found
    )");
}

TEST_F(HeaderTool, AMemberWithoutAnIdIsOfferedAFreeOne) {
    expect_errors(R"(
        struct Base {
            int inherited; // inherited has no annotation; write ORRERY_FIELD(6)
        };
        struct ORRERY_REFLECT() A : Base {
            int forgotten; // forgotten has no annotation; write ORRERY_FIELD(7)
            ORRERY_FIELD(5) int kept;
            ORRERY_FIELD() int empty; // empty has no id; write ORRERY_FIELD(8)
            ORRERY_FIELD(transient) int unnumbered; // unnumbered has no id; write ORRERY_FIELD(9)
            static int shared;
            int : 3;
        };
        struct Unreflected { // neither it nor a struct derived from it has ORRERY_REFLECT()
            ORRERY_FIELD(1) int first;
            ORRERY_FIELD(2) int second;
        };
    )");
}

TEST_F(HeaderTool, FieldsMayNotShareAnIdANameOrAnAnnotation) {
    expect_errors(R"(
        struct Base {
            ORRERY_FIELD(1) int age;
            ORRERY_FIELD(2) int size;
        };
        struct ORRERY_REFLECT() A : Base {
            ORRERY_FIELD(1) int years; // years has the id 1, and so has age
            ORRERY_SKIP int size; // two members named size
            ORRERY_FIELD(3) float x, y; // one ORRERY_FIELD stands before both x and y
            ORRERY_FIELD(4) int first;
            ORRERY_FIELD(2 + 2) int second; // second has the id 4, and so has first
            ORRERY_FIELD(5) ORRERY_SKIP int both; // more than one annotation
            ORRERY_SKIP int skipped, too;
        };
    )");
    EXPECT_THAT(errors, HasSubstr("a.h:3: note: age is here"));
}

TEST_F(HeaderTool, TypesMayNotShareANameOrAnId) {
    expect_errors(R"(
        struct ORRERY_REFLECT() A {};
        struct ORRERY_REFLECT(name = "A", id = 1) B {}; // B has the same name, "A", as A
        struct ORRERY_REFLECT(id = "A") C {}; // C has the same id as A
        struct ORRERY_REFLECT(id = 16) D {};
        enum class ORRERY_REFLECT(id = 0x10) E {}; // E has the same id as D
        struct ORRERY_REFLECT(name = "orrery.Name") F {}; // the engine's orrery.Name
    )");
}

TEST_F(HeaderTool, AClashBetweenTwoHeadersNamesBoth) {
    write("a.h", "\nstruct ORRERY_REFLECT(id = 5) A {};");
    write("b.h", "\n\nstruct ORRERY_REFLECT(id = 5) B {};");
    EXPECT_EQ(generate("a.h b.h"), 1);
    EXPECT_THAT(errors, AllOf(HasSubstr("b.h:3: error: B has the same id as A"), HasSubstr("a.h:2: note: A is here")));
}

TEST_F(HeaderTool, UnsupportedTypesAreRefusedWithTheCause) {
    expect_errors(R"(
        #include <glm/fwd.hpp>
        #include <glm/vec3.hpp>
        #include <array>
        #include <map>
        #include <optional>
        #include <string>
        #include <string_view>
        #include <vector>
        struct Plain {};
        struct Undefined;
        union Either { int number; };
        template <class T> struct Box {};
        using Alias = int*;
        struct ORRERY_REFLECT() A {
            ORRERY_FIELD(1) int* pointer; // pointer (int *) cannot be a field: an address
            ORRERY_FIELD(2) std::vector<Alias> pointers; // an address cannot be saved
            ORRERY_FIELD(3) std::map<int, int> map; // maps are not supported
            ORRERY_FIELD(4) int bits : 3; // a bit-field has no address
            ORRERY_FIELD(5) const int constant = 0; // use the option read_only
            ORRERY_FIELD(6) const int constants[1] = {}; // use the option read_only
            ORRERY_FIELD(7) std::vector<bool> flags; // use std::vector<std::uint8_t>
            ORRERY_FIELD(8) std::optional<std::optional<int>> twice; // an optional of an optional
            ORRERY_FIELD(9) long double wide; // use double
            ORRERY_FIELD(10) __int128 huge; // __int128 is not supported
            ORRERY_FIELD(11) std::wstring text; // the only string
            ORRERY_FIELD(12) std::string_view view; // of the standard library
            ORRERY_FIELD(13) Plain plain; // Plain has no schema; give it ORRERY_REFLECT()
            ORRERY_FIELD(14) Box<int> box; // Box<int> has no schema
            ORRERY_FIELD(15) Either either; // a union
            ORRERY_FIELD(16) std::array<int, 0> none; // at least one element
            ORRERY_FIELD(17) glm::lowp_vec3 rough; // low-precision
            ORRERY_FIELD(18) volatile int changing; // volatile
            ORRERY_FIELD(19, max = 1) std::string label; // label has a range, but holds no numbers
            union { int anonymous; }; // an anonymous struct or union
        private:
            ORRERY_FIELD(20) int hidden; // it is not public
        };
        struct ORRERY_REFLECT() B {
            B() noexcept;
            B(B&&) noexcept;
            ~B();
            ORRERY_FIELD(1) std::vector<Undefined> later; // Undefined is declared but not defined
            ORRERY_FIELD(2) int& reference; // an address cannot be saved
        };
    )");
}

TEST_F(HeaderTool, AStructMustBeConstructibleAndReachItsBases) {
    expect_errors(R"(
        struct Needy { Needy(int); };
        struct ORRERY_REFLECT() A { A(int); }; // A needs a public default constructor
        struct ORRERY_REFLECT() B { ORRERY_SKIP Needy needy; }; // B needs a public default constructor
        struct ORRERY_REFLECT() C { C(); C(const C&); }; // C needs a move constructor that is noexcept
        struct First { ORRERY_FIELD(1) int first; }; // D has it from a base that is virtual or not public
        struct Second { ORRERY_FIELD(2) int second; }; // D has it from a base that is virtual or not public
        struct ORRERY_REFLECT() D : private First, virtual Second {};
    )");
}

TEST_F(HeaderTool, ACycleIsReportedWithItsPath) {
    expect_errors(R"(
        #include <vector>
        struct B;
        struct ORRERY_REFLECT() A { ORRERY_FIELD(1) std::vector<B> down; };
        struct ORRERY_REFLECT() B { ORRERY_FIELD(1) std::vector<A> up; }; // A holds itself: A.down -> B.up -> A;
        struct ORRERY_REFLECT() Tree {
            ORRERY_FIELD(1) std::vector<Tree> children; // Tree holds itself: Tree.children -> Tree;
        };
    )");
}

TEST_F(HeaderTool, AnAnnotationOutOfPlaceIsRefused) {
    expect_errors(R"(
        template <class T> struct ORRERY_REFLECT() A {}; // A cannot be reflected, because it is a template
        template <class T> struct Outer { enum class ORRERY_REFLECT() B {}; }; // inside a type that is a template
        template <> struct ORRERY_REFLECT() Outer<int> {}; // is a template
        namespace { struct ORRERY_REFLECT() C {}; } // is in an unnamed namespace
        class Secretive { struct ORRERY_REFLECT() D {}; }; // is not public
        inline void function() { struct ORRERY_REFLECT() E {}; } // is local to a function
        struct ORRERY_REFLECT() {} unnamed; // is unnamed
        union ORRERY_REFLECT() F {}; // a union cannot be reflected
        struct ORRERY_REFLECT() G; // belongs on the definition of G
        ORRERY_REFLECT() extern int variable; // belongs between
        struct ORRERY_REFLECT() H {
            ORRERY_FIELD(1) static int shared; // ORRERY_FIELD belongs before a data member
            ORRERY_SKIP void method(); // ORRERY_SKIP belongs before a data member
        };
    )");
}

TEST_F(HeaderTool, AMisspeltOptionGetsTheNearestName) {
    expect_errors(R"(
        struct ORRERY_REFLECT(verison = 2) A { // there is no option "verison"; did you mean "version"?
            ORRERY_FIELD(1, readonly) int first; // did you mean "read_only"?
            ORRERY_FIELD(2, min = 1, min = 2) int second; // min is given twice
            ORRERY_FIELD(3, max) int third; // max needs a value
            ORRERY_FIELD(id = 4) int fourth; // a field's id comes first and has no name
            ORRERY_FIELD(5, ) int fifth; // an option is missing
        };
    )");
}

TEST_F(HeaderTool, AWrongValueIsRefused) {
    expect_errors(R"(
        struct ORRERY_REFLECT(version = 0) A { // version must be an integer from 1 to 4294967295, not 0
            ORRERY_FIELD(0) int zero; // a field's id must be an integer from 1 to 2147483647, not 0
            ORRERY_FIELD(-1) int negative; // a field's id must be
            ORRERY_FIELD(1.5) int fraction; // a field's id must be
            ORRERY_FIELD(0x80000000) int large; // a field's id must be
            ORRERY_FIELD(1, min = 2, max = 1.5) int crossed; // min is above max
            ORRERY_FIELD(2, min = "low") int text; // min must be a finite number
            ORRERY_FIELD(3, max = __builtin_nan("")) int nan; // max must be a finite number
            ORRERY_FIELD(4, max = nullptr) int null; // max must be a finite number
            ORRERY_FIELD(5, transient = 2) int flag; // transient must be true or false
        };
        struct ORRERY_REFLECT(tier = rare) B {}; // there is no tier rare; did you mean "Rare"?
        struct ORRERY_REFLECT(name = Bare) C {}; // name must be a name in quotes
        struct ORRERY_REFLECT(name = "two words") D {}; // without spaces
        struct ORRERY_REFLECT(id = 0) E {}; // id must be an integer from 1
    )");
}

TEST_F(HeaderTool, AnExpressionThatDoesNotCompileIsReportedOnItsAnnotation) {
    expect_errors(R"(
        extern int variable;
        struct ORRERY_REFLECT() A {
            ORRERY_FIELD(1, max = limit) int first; // undeclared identifier 'limit'
            ORRERY_FIELD(2, max = variable) int second; // constant expression
        };
        enum class ORRERY_REFLECT(id = absent) B {}; // undeclared identifier 'absent'
    )");
}

TEST_F(HeaderTool, FlagsReachTheParserAndThoseOfAnotherCompilerAreDropped) {
    more_flags = "SHELL:-D 'NAME=\"From.Shell\"' -fno-such-flag -Werror -Wlogical-op -funsigned-char\n-mno-such-unit\n";
    write("a.h", R"(
        #include <climits>
        static_assert(CHAR_MIN == 0 && PATH_MAX > 0);
        struct ORRERY_REFLECT(name = NAME) A {};
    )");
    ASSERT_EQ(generate(), 0) << errors;
    EXPECT_THAT(folder.read("out.cpp"), HasSubstr("add<T>(\"From.Shell\")"));
}

TEST_F(HeaderTool, OutputIsTheSameBytesWhereverTheFilesAre) {
    const std::string text = R"(
        enum class ORRERY_REFLECT() Mood { Calm };
        struct ORRERY_REFLECT() A { ORRERY_FIELD(1, max = 0.1) double x; ORRERY_FIELD(2) enum { B } unnamed; };
    )";
    write("parts/a.h", text);
    write("another place/parts/a.h", text);
    ASSERT_EQ(generate("parts/a.h"), 0) << errors;
    ASSERT_EQ(run("--function reflect --output parts/second.cpp --flags flags.txt --root 'another place' "
                  "'another place/parts/a.h'"),
              0);
    EXPECT_EQ(folder.read("out.cpp"), folder.read("parts/second.cpp"));
    EXPECT_THAT(folder.read("out.cpp"), AllOf(HasSubstr(".max = 0.1}"), Not(HasSubstr(folder.path().string()))));
}

TEST_F(HeaderTool, OutputThatHasNotChangedKeepsItsTime) {
    write("a.h", "\nstruct ORRERY_REFLECT() A {};");
    ASSERT_EQ(generate(), 0) << errors;
    const fs::file_time_type earlier = last_write_time(folder.path() / "out.cpp") - std::chrono::hours(1);
    last_write_time(folder.path() / "out.cpp", earlier);
    last_write_time(folder.path() / "stamp", earlier);
    write("a.h", "\nstruct ORRERY_REFLECT() A { void method(); };");
    ASSERT_EQ(generate(), 0);
    EXPECT_TRUE(last_write_time(folder.path() / "out.cpp") == earlier);
    EXPECT_TRUE(last_write_time(folder.path() / "stamp") > earlier);
}

TEST_F(HeaderTool, WrongUsageAndMissingFilesAreExplained) {
    EXPECT_EQ(run("a.h"), 2);
    EXPECT_THAT(errors, HasSubstr("--function is required"));
    EXPECT_EQ(generate("absent.h"), 1);
    EXPECT_THAT(errors, HasSubstr("there is no header"));
    write("a.h", "");
    EXPECT_EQ(run("--function reflect --output nowhere/out.cpp --flags flags.txt a.h"), 1);
    EXPECT_THAT(errors, HasSubstr("nowhere/out.cpp: cannot be written"));
    more_flags = "-std=c++7\n";
    EXPECT_EQ(generate(), 1);
    EXPECT_THAT(errors, HasSubstr("-std="));
}

} // namespace
} // namespace orrery
