<project name="calculator" default="check">
  <path id="tests">
    <pathelement location="out/classes"/>
    <fileset dir="/usr/share/java" includes="junit4.jar hamcrest.jar"/>
  </path>

  <target name="check">
    <echo message="Ant is on ${java.vm.name}"/>
    <mkdir dir="out/classes"/>
    <javac srcdir="src/main/java:src/test/java" destdir="out/classes" classpathref="tests" includeantruntime="false"/>
    <junit fork="true" printsummary="true" haltonfailure="true">
      <classpath refid="tests"/>
      <test name="CalculatorTest"/>
    </junit>
    <jar destfile="out/calculator.jar" basedir="out/classes">
      <manifest><attribute name="Main-Class" value="Calculator"/></manifest>
    </jar>
    <java jar="out/calculator.jar" fork="true" failonerror="true"><arg line="20 22"/></java>
  </target>
</project>
